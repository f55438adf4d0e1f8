"""A session at work on its inputs."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import closing
from typing import Any

from stilema.parallel.threads import one_thread
from stilema.session.inputs import Inputs
from stilema.session.loop import Loop
from stilema.session.session import Session, nothing
from stilema.windows.recognizer import Decision


class Listener(Session):
    """A running performance: it decides every hop, and records, trains and sends meanwhile.

    `run` blocks; every other method may be called from any thread, or from a callback.

    Parameters
    ----------
    model : Model, str, Path or None
        Without one it uses the newest trained in `takes`, or decides nothing until `train`.
    takes : str or Path, optional
        The folder of takes and class numbers; by default ``MODEL-takes``.
    styles : sequence of str, optional
        Narrows the model to these.
    hop_seconds : float, optional
        How often a decision falls (0.25). The tracker hears the same whatever it is.
    window_seconds, threshold, rest_seconds, steady
        As for `recognizer`.
    deciding : bool
        If not, it only records, and obeys no control.
    values : sequence of str, optional
        The names of the values that Wekinator's ``outputs`` sets.

    Examples
    --------
    >>> listener = stilema.Listener("drums", hop_seconds=0.05)
    >>> with stilema.Inputs() as inputs:
    ...     listener.run(inputs, lambda decision: (print(decision.state), listener.stop()))
    silence
    """

    def run(
        self,
        inputs: Inputs,
        callback: Callable[[Decision], object] | None = None,
        *,
        on_message: Callable[[float, Any], object] | None = None,
    ) -> None:
        """`follow` these inputs, then `close`."""
        with closing(self):
            self.follow(inputs, callback, on_message=on_message)

    @one_thread()
    def follow(
        self,
        inputs: Inputs,
        callback: Callable[[Decision], object] | None = None,
        *,
        on_message: Callable[[float, Any], object] | None = None,
    ) -> None:
        """Listen until `stop` or the end of a replay; then store the take, and send a silence."""
        with self.lock:
            self._attach(inputs)
            loop = Loop(
                self, inputs, on_decision=callback or nothing, on_message=on_message or nothing
            )
        try:
            loop.run(self._stopping)
        except KeyboardInterrupt:
            self.stop()
            raise
        finally:
            with self.lock:
                was_stopped, self.inputs = self._stopping.is_set(), None
                self._stopping.clear()
                loop.end(was_stopped=was_stopped)

    def _attach(self, inputs: Inputs) -> None:
        self.check_inputs(inputs)
        self.inputs, self.now_seconds = inputs, inputs.now_seconds
        self.recorder.attach(inputs)
        self.decider.latest = None
        if self.decider.choice:
            self._take_up(self.decider.choice)
        self._claim_classes()
