"""What each channel of a MIDI file is used for, by General MIDI 1 and 2, GS, XG and MPE."""

from __future__ import annotations

import re
from collections import defaultdict

import numpy as np

from stilema.formats.midi.messages import PROGRAM
from stilema.formats.midi.smf import MidiFile
from stilema.music.note_tracker import (
    CONTROL,
    DATA_COARSE,
    DRUM_CHANNEL,
    MPE_MANAGERS,
    MPE_ZONE,
    NO_PARAMETER,
    NRPN_COARSE,
    NRPN_FINE,
    RPN_COARSE,
    RPN_FINE,
    zone_members,
)

DRUMS = -1
_BANK = 0
_CONTROLS = (_BANK, DATA_COARSE, NRPN_FINE, NRPN_COARSE, RPN_FINE, RPN_COARSE)
_GM2_DRUMS, _GM2_MELODY, _XG_KITS = 120, 121, (126, 127)
_SYSTEM = re.compile(
    rb"""(?P<gm>\x7e.\x09[\x01\x03])
    |(?P<gs>\x41.\x42\x12[\x40\0]\0\x7f)
    |(?P<xg>\x43[\x10-\x1f]\x4c\0\0[\x7e\x7f])
    |\x41.\x42\x12(?P<gs_part>[\x40\x50][\x10-\x1f]\x15.)
    |\x43[\x10-\x1f]\x4c\x08(?P<xg_part>.[\x01\x07].)""",
    re.VERBOSE | re.DOTALL,
)
# GS numbers its parts from the drums' own.
_GS_CHANNELS = (DRUM_CHANNEL, *range(DRUM_CHANNEL), *range(DRUM_CHANNEL + 1, 16))
_XG_BANK = 1


def channel_roles(file: MidiFile) -> np.ndarray:
    """For each message, `DRUMS` or the channel of its instrument: its own, or its MPE manager."""
    channel = file.port * 16 + (file.status & 15)
    kind = file.status & 0xF0
    rows = np.flatnonzero((kind == PROGRAM) | ((kind == CONTROL) & np.isin(file.data1, _CONTROLS)))
    columns = (rows, channel[rows], kind[rows], file.data1[rows], file.data2[rows])
    # A system message goes before the channel messages of its tick.
    events = [(row, 1, rest) for row, *rest in zip(*(c.tolist() for c in columns), strict=True)]
    for meta, port in file.system_exclusive():
        if message := _SYSTEM.match(meta.data):
            events.append((int(file.tick.searchsorted(meta.tick)), 0, [port, message]))
    synthesizer = _Synthesizer()
    for row, is_channel_message, arguments in sorted(events, key=lambda event: event[:2]):
        synthesizer.row = row
        (synthesizer.channel if is_channel_message else synthesizer.system)(*arguments)
    roles = np.where(channel & 15 == DRUM_CHANNEL, DRUMS, channel & 15)
    for number, changes in synthesizer.changes.items():
        own = np.flatnonzero(channel == number)
        since, role = np.array(changes).T
        roles[own] = np.append(role, roles[own[:1]])[since.searchsorted(own, "right") - 1]
    return roles


class _Synthesizer:
    """The state of the channels, 16 to a port, and the rows at which their roles changed."""

    def __init__(self) -> None:
        self.row = 0
        self.changes: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self._standard: dict[int, str] = {}
        self._is_drums: dict[int, bool] = {}
        self._manager: dict[int, int] = {}
        self._bank: dict[int, int] = {}
        self._by_bank: set[int] = set()  # Those that a bank made drums, and another may undo.
        self._parameter: dict[int, tuple[int, int]] = defaultdict(lambda: NO_PARAMETER)

    def system(self, port: int, message: re.Match[bytes]) -> None:
        if message["gs_part"]:
            group, part, _, kit = message["gs_part"]
            self._use(16 * (port ^ (group == 0x50)) + _GS_CHANNELS[part & 15], is_drums=kit > 0)
        elif message["xg_part"]:
            part, setting, value = message["xg_part"]
            is_drums = value in _XG_KITS if setting == _XG_BANK else value > 0
            self._use(16 * port + part, is_drums=is_drums)
        else:
            self._standard[port] = str(message.lastgroup)
            for number in range(16 * port, 16 * port + 16):
                self._bank.pop(number, None)
                self._use(number, is_drums=number & 15 == DRUM_CHANNEL)

    def channel(self, number: int, kind: int, first: int, second: int) -> None:
        coarse, fine = self._parameter[number]
        if kind == PROGRAM:
            self._choose_bank(number)
        elif first == _BANK:
            self._bank[number] = second
        elif first != DATA_COARSE:
            chosen = {RPN_COARSE: (second, fine), RPN_FINE: (coarse, second)}
            self._parameter[number] = chosen.get(first, NO_PARAMETER)
        elif (coarse, fine) == MPE_ZONE and number & 15 in MPE_MANAGERS:
            before = [member for member, manager in self._manager.items() if manager == number]
            members = zone_members(number, second)
            for member in (*before, *members):
                self._manager.pop(member, None)
                if member in members:
                    self._manager[member] = number
                self._note_role(member)

    def _choose_bank(self, number: int) -> None:
        """A bank takes effect at a program change. In GS, XG's drum banks hold melodic sounds."""
        bank, standard = self._bank.pop(number, None), self._standard.get(number // 16)
        if bank == _GM2_DRUMS or (bank in _XG_KITS and standard != "gs"):
            self._use(number, is_drums=True)
            self._by_bank.add(number)
        elif bank == _GM2_MELODY or (bank is not None and standard == "xg"):
            self._use(number, is_drums=False)
        elif bank is not None and number in self._by_bank:
            self._use(number, is_drums=number & 15 == DRUM_CHANNEL)

    def _use(self, number: int, *, is_drums: bool) -> None:
        self._is_drums[number] = is_drums
        self._by_bank.discard(number)
        self._note_role(number)

    def _note_role(self, number: int) -> None:
        if number in self._manager:
            role = self._manager[number] & 15
        else:
            role = DRUMS if self._is_drums.get(number, number & 15 == DRUM_CHANNEL) else number & 15
        self.changes[number].append((self.row, role))
