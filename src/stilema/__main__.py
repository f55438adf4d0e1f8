"""The command as a process. It takes charge of Ctrl-C before it imports anything slow."""

import os
import sys

INTERRUPTED = 130


def main() -> None:
    interrupts = []

    def interrupt(*_: object) -> None:
        interrupts.append(True)
        raise KeyboardInterrupt

    def unraisable(lost: "sys.UnraisableHookArgs") -> None:
        """Python drops an interrupt that falls in a finalizer, so it is sent again."""
        if lost.exc_type is KeyboardInterrupt:
            from _thread import interrupt_main, start_new_thread

            start_new_thread(interrupt_main, ())
        elif not interrupts:
            sys.__unraisablehook__(lost)

    try:
        import signal

        heeded = signal.getsignal(signal.SIGINT) is signal.default_int_handler
        sys.unraisablehook = unraisable
        try:
            if heeded:
                signal.signal(signal.SIGINT, interrupt)
            _run()
        finally:
            if heeded:
                signal.signal(signal.SIGINT, signal.SIG_DFL)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    except Exception:
        if interrupts:  # A library that is being imported may turn one into any other error.
            sys.exit(INTERRUPTED)
        raise


def _run() -> None:
    from stilema.cli.terminal import fill_closed_streams
    from stilema.parallel.threads import one_thread_for_good

    fill_closed_streams()
    one_thread_for_good()
    # Python clears up after workers that were stopped, and need not report that it did.
    os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")

    from stilema.cli import app

    app.main()


if __name__ == "__main__":
    main()
