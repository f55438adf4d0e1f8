import json
import socket
import time

import pytest
from pythonosc.osc_message import OscMessage
from stage_rig import Patch, device, jack_server
from studio.rig import eventually

import stilema
from stilema.formats.midi.messages import midi_file
from stilema.playing.simulation import improvise, write_simulated_takes
from stilema.session.retraining import new_model_path
from stilema.windows.recognizer import Recognizer

EVENTS = "ws://127.0.0.1:8743/api/events"


@pytest.fixture
def stage(studio, request):
    """Posts to a set of the test's own, and gives the stage as it then is."""

    def post(path, content=None, /, **fields):
        if path == "takes":
            listed = json.dumps([fields | {"size": len(content)}]).encode()
            path, content = "/api/uploads", b"\n".join([listed, content])
            fields = {"folder": post.name, "since": time.time()}
        sent = {"content": content, "params": fields} if content else {"json": fields}
        answer = studio.post(path if path[0] == "/" else f"/api/stage/{path}", **sent)
        assert answer.status_code == 200, answer.text
        post.answer = answer.json()
        return studio.get("/api/stage").json()

    post.folder = studio.workspace.root / post("set", name=request.node.name)["set"]["folder"]
    post.name = studio.workspace.name_of(post.folder)
    return post


def take(manner, seed):
    return midi_file(improvise(manner, 10, seed=seed), 10)


def next_event(events, kind):
    return next(event for event in iter(events.receive_json, None) if event["kind"] == kind)


def test_midi_files_of_one_name_become_takes_that_the_commands_read(stage):
    for style, seed in [("calm", 1), ("Calm ", 2), ("=wild/../..", 3), ("calm", 1)]:
        state = stage("takes", take("lyrical", seed), style=style, name="take.mid")
    assert [one["style"] for one in state["set"]["takes"]] == ["=wild/../..", "calm", "calm"]
    corpus = stilema.load_corpus(stage.folder)
    assert (len(corpus.pieces), corpus.styles) == (3, ["=wild/../..", "calm"])


def test_a_deleted_style_comes_back_with_its_ratings(stage):
    (added,) = stage("takes", take("lyrical", 1), style="calm", name="a.mid")["set"]["takes"]
    stage("takes/rate", take=added["name"], ratings={"calm": 0.5})
    assert stage("/api/delete/style", folder=stage.name, style="calm")["set"]["styles"] == []
    restored = stage("/api/restore", **stage.answer)["set"]
    assert (restored["styles"], restored["takes"][0]["ratings"]) == (["calm"], {"calm": 0.5})


@pytest.mark.parametrize(
    ("path", "fields", "reason"),
    [
        ("train", {}, "two styles or more"),
        ("correct", {"style": "calm"}, "nothing was played"),
        ("threshold", {"threshold": 2}, "no probability"),
        ("send/osc", {"to": "twelve"}, "no OSC address"),
        ("styles", {"styles": [" "]}, "cannot name a style"),
        ("record", {"styles": ["calm"], "values": {}, "rounds": 1, "seconds": 0}, "cannot last"),
        ("file?name=a.mid", {}, "a.mid: "),
    ],
)
def test_a_request_that_cannot_be_met_says_why(studio, stage, path, fields, reason):
    answer = studio.post(f"/api/stage/{path}", json=fields)
    assert answer.status_code == 400
    assert reason in answer.json()["error"]


def test_a_note_that_two_tabs_hear_counts_once_and_is_let_go_when_its_tab_closes(studio, stage):
    with studio.websocket_connect(EVENTS) as one:
        with studio.websocket_connect(EVENTS) as other:
            for tab in (one, other):
                tab.send_json({"kind": "midi", "message": [0x90, 50, 90], "at": 5})
            assert next_event(one, "midi")["message"] == [0x90, 50, 90]
            for message in ([0x90, "a", 1], [0x90, 200, 1], [], [0x90, 60, 90]):
                other.send_json({"kind": "midi", "message": message, "at": 6})
            assert next_event(one, "midi")["message"] == [0x90, 60, 90]
        assert [next_event(one, "midi")["message"] for _ in "ab"] == [[0x80, 50, 0], [0x80, 60, 0]]


def test_a_moved_take_is_named(stage):
    (added,) = stage("takes", take("lyrical", 1), style="calm", name="a.mid")["set"]["takes"]
    assert (added["title"], added["is_lost"]) == ("a.mid", False)
    (stage.folder / "added").rename(stage.folder / "elsewhere")
    (moved,) = stage("stop")["set"]["takes"]
    assert (moved["title"], moved["is_lost"]) == ("a.mid", True)


def test_values_keep_their_order_and_spelling_and_a_file_waits_for_its_own(studio, stage):
    stage("values", values=["Cutoff, Hz", "2", "cutoff, hz"])
    for seed in range(2):
        state = stage("takes", take("lyrical", seed), name=f"{seed}.mid")["set"]
    assert [(one["style"], one["values"]) for one in state["takes"]] == [("", {})] * 2
    for number in (0, 1):
        assert not state["can_train"]
        values = {"2": 7, "cutoff, HZ": -number / 4}
        state = stage("takes/values", take=f"added/{number}.mid", values=values)["set"]
    assert state["can_train"]
    stage("/api/delete/piece", folder=stage.name, piece="added/1.mid")
    ticket = stage.answer["ticket"]
    stage("values/rename", value="Cutoff, Hz", to="Tone")
    state = stage("/api/restore", ticket=ticket)["set"]
    assert (state["styles"], state["values"]) == ([], ["Tone", "2"])
    assert state["takes"][1]["values"] == {"Tone": -0.25, "2": 7}
    clash = studio.post("/api/stage/values/rename", json={"value": "2", "to": "tone"})
    assert "already a value" in clash.json()["error"]


def test_a_sensor_stays_chosen_if_its_port_is_taken(studio, stage):
    with Patch() as other:
        answer = studio.post("/api/stage/source", json={"kind": "sensor", "port": str(other.port)})
    assert "choose another port" in answer.json()["error"]
    assert stage("stop")["source"] == {"kind": "sensor", "name": None, "connected": True}
    for _ in range(2):
        assert stage("source", kind="sensor", port=str(other.port))["source"]["name"]
    first_take = stage("takes", take("lyrical", 0), style="calm", name="a.mid")
    assert first_take["source"]["kind"] == "page"


def test_class_numbers_outlast_a_deletion_a_new_style_and_another_set(stage):
    stage("styles", styles=["wild", "calm"])
    stage("/api/delete/style", folder=stage.name, style="wild")
    ticket = stage.answer["ticket"]
    stage("styles", styles=["angry"])
    stage("set", name="another")
    assert stage("/api/restore", ticket=ticket)["set"]["styles"] == []
    again = stage("set", name=stage.folder.name)["set"]
    assert again["styles"] == ["wild", "calm", "angry"]
    assert again["classes"] == [["wild", 1], ["calm", 2], ["angry", 3]]


def test_hearing_goes_on_after_a_model_fails(studio, stage, monkeypatch):
    takes = write_simulated_takes(stage.folder.parent / "failing", manners=["high", "low"], takes=2)
    stilema.train(takes, method="linear").save(new_model_path(takes))
    monkeypatch.setattr(Recognizer, "decide", None)
    with studio.websocket_connect(EVENTS) as events:
        stage("set", name="failing")
        assert "set aside" in next_event(events, "notice")["text"]
        events.send_json({"kind": "midi", "message": [0x90, 60, 90], "at": 0})
        assert next_event(events, "midi")["message"] == [0x90, 60, 90]


def test_a_port_of_the_server_is_heard_and_its_loss_is_told(studio, stage, tmp_path):
    with jack_server(tmp_path), studio.websocket_connect(EVENTS) as events:
        with device("horn", sends=True) as horn:
            (name,) = (port for port in studio.get("/api/stage/ports").json() if "horn" in port)
            assert stage("source", kind="port", port=name)["source"] == {
                "kind": "port",
                "name": name,
                "connected": True,
            }
            time.sleep(0.2)  # JACK makes a connection in its next cycle.
            horn.send_message([0x90, 65, 90])
            assert next_event(events, "midi")["message"] == [0x90, 65, 90]
        assert "has gone" in next_event(events, "notice")["text"]
        stage("source", kind="page")


def test_a_file_is_judged_and_sent_out_although_the_last_model_was_damaged(studio, stage, tmp_path):
    for manner in ("lyrical", "frantic"):
        for seed in range(3):
            stage("takes", take(manner, seed), style=manner, name="take.mid")
    (stage.folder / "models").mkdir()
    (stage.folder / "models/model-0.stilema").write_text("damaged")
    assert stage("set", name=stage.folder.name)["model"] is None
    stage("train")
    eventually(lambda: not studio.get("/api/stage").json()["is_training"])
    model = stage("threshold", threshold=0.5)["model"]
    assert (model["threshold"], model["changed"]) == (0.5, False)
    bold, *_, cautious = (one["cues"][0] for one in model["cues_by_threshold"])
    assert bold["right"] > 0.8 and bold["following_seconds"] < cautious["following_seconds"]
    with socket.socket(type=socket.SOCK_DGRAM) as patch:
        patch.bind(("127.0.0.1", 0))
        patch.settimeout(30)
        stage("file", take("frantic", 0), name="wild.mid")
        stage("send/osc", to=str(patch.getsockname()[1]))
        messages = (OscMessage(patch.recv(1000)) for _ in range(300))
        assert "frantic" in (m.params[0] for m in messages if m.address == "/stilema/style")
        assert stage("send/osc")["osc"] is None

    classes = dict(stage("stop")["set"]["classes"])
    with jack_server(tmp_path), device("synth", sends=False) as synth:
        stage("send/midi", to="synth")
        eventually(lambda: (synth.get_message() or [[]])[0] == [0xB0, 20, classes["frantic"]])
        stage("send/midi")

    renamed = stage("/api/rename/style", folder=stage.name, style="frantic", name="wild")
    assert dict(renamed["set"]["classes"]) == {"lyrical": 1, "wild": classes["frantic"]}
    assert (renamed["model"]["styles"], renamed["model"]["changed"]) == (["wild", "lyrical"], False)
    moved = stage("/api/rename", folder=stage.name, name="Oboe")
    assert (moved["set"]["name"], moved["model"]["changed"]) == ("Oboe", False)
    assert "Oboe" not in stage("/api/delete", path="takes/Oboe")["sets"]
    assert not stage.folder.exists()
