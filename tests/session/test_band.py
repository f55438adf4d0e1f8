"""Several players before one listener."""

import json
import threading

import pytest
from stage_rig import Patch, free_port, sender, until, write_midi

import stilema
from stilema.playing.simulation import improvise


@pytest.fixture
def duet(tmp_path):
    """Frantic playing on channel 1, and lyrical on channel 2."""
    second = [(at, bytes([m[0] + 1, *m[1:]])) for at, m in improvise("lyrical", 10, seed=51)]
    return write_midi(tmp_path / "duet.mid", improvise("frantic", 10, seed=50) + second)


def test_each_player_gets_the_decisions_that_they_would_alone(stilema_command, model_file, duet):
    def decided(*arguments):
        output = stilema_command("listen", *arguments, "--replay", duet, "--fast", "--json")[1]
        return [json.loads(line) | {"compute_ms": 0} for line in output.splitlines()]

    players = {"one": (model_file, 1), "two": (model_file, 2), "kit": ("drums", "1,2")}
    options = [f"--player={name}={model},channel={n}" for name, (model, n) in players.items()]
    with Patch() as patch:
        together = decided(*options, "--osc", patch.port, "--hop", 1)
        assert patch.received("/one/wek/outputs") == [[1], [0]]
        assert patch.received("/two/wek/outputs") == [[2], [0]]
        assert patch.received("/kit/stilema/state") and not patch.received("/wek/outputs")
    for name, (model, channels) in players.items():
        alone = decided(model, "--channel", channels, "--hop", 1)
        assert [d for d in together if d["player"] == name] == [{"player": name} | d for d in alone]


def test_players_share_a_port_by_prefix_and_by_channel(tmp_path):
    band, port = stilema.Band(), free_port()
    for name, channels in (("arm", [1]), ("leg", [2, 3])):
        listener = stilema.Listener(None, takes=tmp_path / name)
        band.add(name, listener, osc_in=port, channels=channels)
    arm, leg = band.listeners.values()
    with band.connected(), sender(port) as client:
        thread = threading.Thread(target=band.follow, args=[print])
        thread.start()
        try:
            client.send_message("/stilema/record", "wave")
            client.send_message("/wek/inputs", [1.0, 2.0, 3.0])
            client.send_message("/leg/wek/inputs", [4.0, 5.0, 6.0])
            client.send_message("/arm/stilema/hold", [])
            client.send_message("/stilema/stop", [])
            until(lambda: arm.takes.rows() and leg.takes.rows())
            assert (arm.sending, leg.sending) == (False, True)
        finally:
            band.stop()
            thread.join()
    takes = [stilema.read(path)[0] for path in sorted(tmp_path.glob("*/*/*.csv"))]
    assert [take.samples.tolist() for take in takes] == [[[1]], [[2, 3], [5, 6]]]


def test_a_failing_callback_stops_all_players(model_file):
    def fail(name, _):
        if name == "second":
            raise SystemError

    band, port = stilema.Band(), free_port()
    for name in ("first", "second"):
        band.add(name, stilema.Listener(model_file, hop_seconds=0.05), osc_in=port)
    with pytest.raises(SystemError):
        band.run(fail)


@pytest.mark.parametrize(
    ("arguments", "cure"),
    [
        (["drums", "--player", "a=drums"], "--player NAME=drums"),
        (["--player", "a=drums", "--player", "a=drums"], "a name of its own"),
        (["--player", "a b=drums"], "letters and digits"),
        (["--player", "wek=drums"], "a name of its own"),
        (["--player", "a=drums,chanel=1"], "horn=horn.stilema,channel=1"),
    ],
)
def test_a_bad_player_gets_one_line(stilema_command, duet, arguments, cure):
    status, _, complaint = stilema_command("listen", *arguments, "--replay", duet)
    assert status == 2 and cure in complaint and complaint.count("\n") == 1
