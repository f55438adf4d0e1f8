import struct
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pythonosc.osc_bundle_builder import IMMEDIATELY, OscBundleBuilder
from pythonosc.osc_message_builder import build_msg
from stage_rig import free_port, sender, until

from stilema import InputError
from stilema.devices import osc
from stilema.devices.events import Control, Notice
from stilema.devices.osc import OscInput, Scales, parse


@pytest.mark.parametrize(
    ("address", "values", "meaning"),
    [
        ("/stilema/note", [60.0, 100.0], bytes([0x90, 60, 100])),
        ("/note", [38, 0, 10], bytes([0x99, 38, 0])),
        ("/stilema/control", [2, 64], bytes([0xB0, 2, 64])),
        ("/stilema/bend", [1.0, 2], bytes([0xE1, 127, 127])),
        ("/stilema/bend", [0.0], bytes([0xE0, 0, 64])),
        ("/stilema/midi", [0xD0, 70], bytes([0xD0, 70])),
        ("/midi", [(0, 0xD0, 70, 0)], bytes([0xD0, 70])),
        ("/wekinator/control/outputs", [2.0], Control("choose", arguments=(2,))),
        ("/wekinator/control/stopRunning", [0], Control("hold")),
        ("/wekinator/control/deleteExamplesForOutput", [3], Control("forget output", 3)),
        ("/stilema/forget", [3], Control("forget", 3)),
        ("/stilema/forget", [], None),
        ("/wekinator/control/deleteExamplesForOutput", [], None),
        ("/stilema/record", [2.0], Control("record", 2)),
        ("/stilema/record", ["2"], Control("record", 2)),
        ("/stilema/record", ["tender"], Control("record", "tender")),
        ("/stilema/model", ["bang"], Control("model")),
        ("/stilema/discard", [0.0], Control("release")),
        ("/stilema/status", ["held", 1.0], None),
        ("/wekinator/control/train", [], Control("train")),
        ("/wekinator/control/outputs", [0.2, -3], Control("choose", arguments=(0.2, -3))),
        ("/wekinator/control/outputs", ["loud"], None),
        ("/wekinator/control/loadModelFromFile", [1.0, "model"], None),
        ("/stilema/note", [60, 100, 17], None),
        ("/stilema/note", [128, 100], None),
        ("/stilema/note", [float("nan"), 100], None),
        ("/stilema/note", [60], None),
    ],
)
def test_what_a_message_means(address, values, meaning):
    assert parse(build_msg(address, values).dgram) == meaning


@pytest.mark.parametrize("values", [[1.0], [1], [True], ["bang"], [None], []])
@pytest.mark.parametrize("address", ["/stilema/train", "/wekinator/control/train"])
def test_a_control_takes_whatever_a_patch_sends_with_it(address, values):
    assert parse(build_msg(address, values).dgram) == Control("train")
    assert parse(build_msg(address, []).dgram[:-4] + b",I\0\0") == Control("train")


@pytest.mark.parametrize(
    ("start", "sent", "heard"),
    [
        (["/note", 60], [1.0, 0.3, 0.8, 0.001, 0.0, 1, 1.2], [127, 38, 102, 1, 0, 127, 127]),
        (["/note", 60], [1, 90.0, 1.0, 0.0, 0.5], [1, 90, 1, 0, 64]),
        (["/control", 2], [0.25, 1.0, 0.0], [32, 127, 0]),
        (["/control", 2], [0.0, 1.0, 2.0, 1.3, 0.6, 0.0, 0.6], [0, 1, 2, 1, 1, 0, 1]),
        (["/control", 64], [1.0, 0.0], [127, 0]),
        (["/midi", 0x90, 60], [1.0], [1]),
    ],
)
def test_levels_run_to_one_or_to_127(start, sent, heard):
    (address, *before), scales = start, Scales()
    assert [parse(build_msg(address, [*before, v]).dgram, scales)[2] for v in sent] == heard


@settings(max_examples=300, deadline=None, derandomize=True)
@given(st.sampled_from(["/note", "/midi", "/bend"]), st.text("ifdhm", max_size=3), st.binary())
def test_damaged_messages_never_raise(address, types, payload):
    content = f"{address}\0\0\0,{types:\0<3}".encode() + payload
    assert isinstance(parse(content), bytes | None)


@pytest.fixture
def receiver():
    port, events = free_port(), []
    listening = OscInput(port)
    listening.receivers[""] = events.append
    assert listening.name == f"OSC 127.0.0.1:{port}"
    with sender(port) as client:
        yield client, events
    listening.close()


class Raw:
    def __init__(self, dgram):
        self.dgram = dgram


def test_bundles_are_opened_and_malformed_packets_warned_of_once(receiver):
    client, events = receiver
    header = b"#bundle\0" + bytes(8)
    for packet in (b"", b"\xff\x1b[2J", header + struct.pack(">i", -4) + b"/abc", header * 3000):
        client.send(Raw(packet))
    inner, outer = OscBundleBuilder(IMMEDIATELY), OscBundleBuilder(IMMEDIATELY)
    inner.add_content(build_msg("/note", [60, 1]))
    outer.add_content(inner.build())
    outer.add_content(build_msg("/note", [62, 1]))
    client.send(outer.build())
    until(lambda: bytes([0x90, 62, 1]) in events)
    assert events[0] == Notice("a packet that is not OSC was dropped")
    assert [event[1] for event in events if isinstance(event, bytes)] == [60, 62]
    assert len(set(events)) == len(events)


def bundle(at, *contents):
    builder = OscBundleBuilder(at)
    for content in contents:
        builder.add_content(build_msg("/note", content) if isinstance(content, list) else content)
    return builder.build()


def test_bundles_are_played_at_their_time_tags(receiver, monkeypatch):
    client, events = receiver
    now = [2e9]
    monkeypatch.setattr(time, "time", lambda: now[0])
    client.send(bundle(2e9 + 3, [60, 0], [62, 9]))
    client.send(bundle(2e9 + 1, [60, 9], bundle(2e9 + 2, [61, 9]), bundle(IMMEDIATELY, [59, 9])))
    client.send(bundle(2e9 - 5, [40, 9]))
    client.send(bundle(2e9 + 3600, [41, 9]))
    for expected in ([40, 41], [60, 59], [61], [60, 62]):
        until(lambda: sum(isinstance(event, bytes) for event in events) >= len(expected))  # noqa: B023
        assert [event[1] for event in events if isinstance(event, bytes)] == expected
        assert any("clock" in str(event) for event in events) == (41 in expected)
        events.clear()
        now[0] += 1


def test_a_flood_is_cut_and_controls_get_through(monkeypatch, request):
    monkeypatch.setattr(osc, "MESSAGES_PER_SECOND", 5)
    client, events = request.getfixturevalue("receiver")
    flood = OscBundleBuilder(IMMEDIATELY)
    for _ in range(2000):
        flood.add_content(build_msg("/note", [60, 1]))
    client.send(flood.build())
    client.send_message("/wekinator/control/train", [])
    until(lambda: Control("train") in events)
    assert 5 < len(events) < 100
    assert any("too fast" in event.text for event in events if isinstance(event, Notice))


@pytest.mark.parametrize("address", ["", "127.0.0.1", "127.0.0.1:0", "70000", "a:b"])
def test_a_bad_address_is_refused(address):
    with pytest.raises(InputError, match="HOST:PORT"):
        OscInput(address)
