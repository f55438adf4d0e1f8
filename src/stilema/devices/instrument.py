"""What an instrument has been told so far, so that a take or a new model can join in midway."""

from __future__ import annotations

from collections import defaultdict, deque
from collections.abc import Iterable
from typing import Any

from stilema.formats.midi.messages import is_onset, port_of, through
from stilema.music import note_tracker as midi

HISTORY_SECONDS = 60
HISTORY_MESSAGES = 200_000
_CENTRED_BEND = (0, 64)
_NO_PARAMETER = ((midi.RPN_COARSE, 127), (midi.RPN_FINE, 127))


class InstrumentState:
    """The held notes and the latest value of every controller, in the order they were set."""

    def __init__(self, messages: Iterable[Any] = ()) -> None:
        self._ports: defaultdict[int, _PortState] = defaultdict(_PortState)
        for message in messages:
            self.follow(message)

    def follow(self, message: Any) -> None:
        if isinstance(message, bytes):  # Other playing leaves no state behind.
            self._ports[port_of(message)].follow(message)

    def restatement(self) -> list[bytes]:
        """Messages that bring a fresh instrument to this state."""
        return [through(n, m) for n, port in self._ports.items() for m in port.restatement()]

    def releases(self, port: int | None = None) -> list[bytes]:
        """Messages that let go of every key, the pedal and the bend wheel, on one port or all."""
        numbers = list(self._ports) if port is None else [port]
        return [through(n, message) for n in numbers for message in self._ports[n].releases()]


class _PortState:
    """The state of one port's 16 channels."""

    def __init__(self) -> None:
        self._held: dict[tuple[int, int], bytes] = {}
        self._settings: dict[tuple[int, ...], list[bytes]] = {}
        self._parameters: dict[int, dict[int, int]] = {}

    def follow(self, message: bytes) -> None:
        kind, channel = message[0] & 0xF0, message[0] & 15
        if is_onset(message):
            self._held[channel, message[1]] = message
        elif kind in (midi.NOTE_OFF, midi.NOTE_ON):
            self._held.pop((channel, message[1]), None)
        elif kind == midi.CONTROL:
            self._control(message)
        elif kind != midi.KEY_PRESSURE:
            self._set((message[0],), [message])

    def restatement(self) -> list[bytes]:
        settings = [message for messages in self._settings.values() for message in messages]
        selected = [message for status in self._parameters for message in self._selection(status)]
        return [*settings, *selected, *self._held.values()]

    def releases(self) -> list[bytes]:
        messages = [bytes([midi.NOTE_OFF | channel, key, 0]) for channel, key in self._held]
        for channel in range(16):
            if (midi.CONTROL | channel, midi.SUSTAIN) in self._settings:
                messages.append(bytes([midi.CONTROL | channel, midi.SUSTAIN, 0]))
            if (midi.BEND | channel,) in self._settings:
                messages.append(bytes([midi.BEND | channel, *_CENTRED_BEND]))
        return messages

    def _control(self, message: bytes) -> None:
        status, control, value = message
        if control in (midi.RPN_COARSE, midi.RPN_FINE):
            self._parameters.setdefault(status, dict(_NO_PARAMETER))[control] = value
        elif control in (midi.NRPN_COARSE, midi.NRPN_FINE):
            self._parameters[status] = dict(_NO_PARAMETER)
        elif control in (midi.DATA_COARSE, midi.DATA_FINE):
            # Data means nothing without the parameter, such as bend range, that it was sent to.
            coarse, fine = self._parameters.get(status, dict(_NO_PARAMETER)).values()
            if coarse == 0:
                self._set((status, control, fine), [*self._selection(status), message])
        elif control in (*midi.ALL_NOTES_OFF, midi.ALL_SOUND_OFF):
            self._held = {key: note for key, note in self._held.items() if key[0] != status & 15}
        else:
            if control == midi.RESET_CONTROLS:
                self._parameters[status] = dict(_NO_PARAMETER)
            self._set((status, control), [message])

    def _selection(self, status: int) -> list[bytes]:
        return [bytes([status, *pair]) for pair in self._parameters[status].items()]

    def _set(self, name: tuple[int, ...], messages: list[bytes]) -> None:
        self._settings.pop(name, None)
        self._settings[name] = messages


class RecentPlaying:
    """The last minute of playing, and the state that everything earlier left behind."""

    def __init__(self) -> None:
        self._earlier = InstrumentState()
        self._recent: deque[tuple[float, Any]] = deque()

    def add(self, time_seconds: float, message: Any) -> None:
        recent = self._recent
        recent.append((time_seconds, message))
        while recent[0][0] < time_seconds - HISTORY_SECONDS or len(recent) > HISTORY_MESSAGES:
            self._earlier.follow(recent.popleft()[1])

    def since(self, start_seconds: float) -> tuple[list[bytes], list[tuple[float, Any]]]:
        """The state at that time, as messages, and all that came from then on."""
        state = InstrumentState(self._earlier.restatement())
        later = []
        for time_seconds, playing in self._recent:
            if time_seconds < start_seconds:
                state.follow(playing)
            else:
                later.append((time_seconds, playing))
        return state.restatement(), later
