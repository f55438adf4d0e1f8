"""The table of commands, and how a command ends."""

import sys
from collections.abc import Sequence
from io import TextIOWrapper
from pkgutil import resolve_name

from cyclopts import App, CycloptsError, Group, Parameter

from stilema.cli.output import complain, reporting
from stilema.cli.terminal import OutputError, guarded_output, plain_errors
from stilema.errors import InputError, message_of

OUTPUT_LOST = 1
BAD_INPUT = 2
# Command modules import only the lazy package at the top, so that --help stays quick.
COMMANDS = {
    "In the browser": [
        "studio:studio",
    ],
    "Start here": [
        "demo:demo",
    ],
    "Learn styles": [
        "models:train",
        "models:evaluate",
        "models:info",
    ],
    "Judge music": [
        "judging:classify",
        "judging:explain",
    ],
    "Study a corpus": [
        "exploring:explore",
        "searching:search",
        "searching:borrowings",
        "studying:audit",
        "studying:groups",
        "studying:compare",
        "studying:features",
        "corpora:corpus",
    ],
    "Play live": [
        "stage:record",
        "stage:rate",
        "stage:listen",
        "stage:ports",
        "stage:patches",
    ],
    "Write music": [
        "harmonizing:harmonize",
    ],
    "Look inside a file": [
        "inspection:notes",
        "inspection:chords",
    ],
}


def build_app() -> App:
    app = App(
        name="stilema",
        help="Learn musical styles from examples: which style is this, where, and why?",
        help_format="plaintext",
        default_parameter=Parameter(negative=()),
        result_action="return_none",
    )
    for title, commands in COMMANDS.items():
        group = Group.create_ordered(title)
        for order, command in enumerate(commands):
            target = resolve_name(f"stilema.cli.{command}")
            if isinstance(target, App):
                target.group, target.sort_key = group, order
                app.command(target)
            else:
                app.command(target, group=group, sort_key=order)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        # A pipe on Windows has no ♭, and a result must not be lost over that.
        sys.stdout.reconfigure(errors="backslashreplace")
    with plain_errors():
        try:
            with guarded_output(), reporting():
                build_app()(arguments, exit_on_error=False, print_error=False)
        except (InputError, CycloptsError, OSError) as error:
            complain(message_of(error))
            sys.exit(BAD_INPUT)
        except OutputError as error:
            # A reader that leaves, such as `head`, has seen enough.
            if not isinstance(error.__cause__, BrokenPipeError):
                complain(f"standard output cannot be written ({error}); send it elsewhere")
                sys.exit(OUTPUT_LOST)
