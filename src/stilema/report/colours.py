"""The colours of styles. A colour is never the only sign of one."""

import zlib
from collections.abc import Sequence

# Okabe and Ito's colours, with wine for their yellow. Any two differ for colour-blind readers.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#56b4e9", "#e69f00", "#882255")
# No more colours can do that, so these are only for an eighth style and beyond.
_RESERVE = ("#6a3fd0", "#a3622a", "#009aa8", "#d11a3a", "#3550e0", "#e8798c", "#225555")
# With this, no two styles of the built-in models want one colour.
_SALT = 14627


def style_colours(styles: Sequence[str]) -> list[str]:
    """A colour for each style that follows from its name, whichever model it is in.

    Only when two names want the same colour does the later in the alphabet take the next free one.
    """
    colours: dict[str, str] = {}
    for name in sorted(styles):
        spelling = "".join(filter(str.isalnum, name.casefold()))
        place = zlib.crc32(spelling.encode(), _SALT) % len(PALETTE)
        wanted = (*PALETTE[place:], *PALETTE[:place], *_RESERVE)
        colours[name] = min(wanted, key=list(colours.values()).count)
    return [colours[name] for name in styles]
