"""The process that runs Verovio for `engrave`: a JSON request in, the pictures out."""

from __future__ import annotations

import hashlib
import json
import re
import sys

import verovio

from stilema.parallel.workers import end_with_calling_thread

_LABEL_SIZE = 4
_OPTIONS = {
    "inputFrom": "musicxml",
    "systemMaxPerPage": 1,
    "pageHeight": 60000,
    "adjustPageHeight": True,
    "header": "none",
    "footer": "none",
    "pageMarginTop": 55,
    "pageMarginBottom": 10,
    "pageMarginLeft": 40,
    "pageMarginRight": 10,
    "spacingStaff": 10,
    "spacingLinear": 0.25,
    "spacingNonLinear": 0.55,
    "spacingDurDetection": True,
    "minLastJustification": 0.6,
    "mnumInterval": 1,
    "harmDist": 3.0,
    "lyricSize": _LABEL_SIZE,
    "svgViewBox": True,
    "svgFormatRaw": True,
    "svgRemoveXlink": True,
    "smuflTextFont": "none",
    "xmlIdSeed": 1,
}
_ID = re.compile(r' id="([^"]*)"')
# Verovio sets the accidentals of labels in a music font, which the page does not have.
_MUSIC_FONT_TEXT = re.compile(r'<tspan font-family="Leipzig"[^>]*>([^<]*)')
_SIGNS = str.maketrans("\uea64\uea65\uea66\ue260\ue261\ue262", "♭♮♯♭♮♯")
_TEXT_SPAN = f'<tspan font-size="{90 * _LABEL_SIZE}px">'
_HEAD = re.compile(
    r'<g class="notehead"[^>]*>\s*<use href="#(\w{4})[^>]*?(?:translate\(|x=")(-?\d+)\D+?(-?\d+)'
)
# Of breves and semibreves, by their places in the music font.
_HALF_WIDTHS = {"E0A0": 210, "E0A1": 160, "E0A2": 150}
_LABEL = re.compile(r'(<kind text="[^"]*)')


def main() -> None:
    end_with_calling_thread()
    request = json.load(sys.stdin)
    verovio.enableLog(verovio.LOG_ERROR)
    toolkit = verovio.toolkit()
    pictures = []
    for index, document in enumerate(request["documents"]):
        toolkit.setOptions(_OPTIONS | {"pageWidth": request["widths"][index]})
        # Hard spaces keep neighbouring labels apart.
        loaded = toolkit.loadData(_LABEL.sub("\\1\u00a0\u00a0", document))
        if not loaded or not document.rstrip().endswith(("</score-partwise>", "</score-timewise>")):
            sys.exit("it is not whole MusicXML")
        note_ids = set(re.findall(r'<note [^>]*?\bid="([^"]*)"', document))
        name = "s" + hashlib.sha256(f"{index} {document}".encode()).hexdigest()[:8]
        pages = range(1, toolkit.getPageCount() + 1)
        pictures.append([_inline(toolkit.renderToSVG(p), f"{name}-{p}", note_ids) for p in pages])
    print("\n" + json.dumps(pictures))


def _inline(svg: str, name: str, note_ids: set[str]) -> str:
    """Keep the notes' ids, name the picture and its glyphs after `name`, and drop other ids."""
    renamed = {old: f"{name}-{old[:4]}" for old in re.findall(r'href="#([^"]*)"', svg)}
    root = _ID.findall(svg[:500])[0]
    renamed[root] = name

    def new_id(match: re.Match[str]) -> str:
        if match[1] in renamed:
            return f' id="{renamed[match[1]]}"'
        return match[0] if match[1] in note_ids else ""

    svg = _HEAD.sub(_with_halo, svg)
    svg = re.sub(r'href="#([^"]*)"', lambda match: f'href="#{renamed[match[1]]}"', svg)
    svg = svg.replace('color="black"', 'fill="currentColor"', 1)
    svg = _MUSIC_FONT_TEXT.sub(lambda match: _TEXT_SPAN + match[1].translate(_SIGNS), svg)
    return _ID.sub(new_id, svg).replace(f"#{root} ", f"#{name} ")


def _with_halo(head: re.Match[str]) -> str:
    half = _HALF_WIDTHS.get(head[1], 113)
    place = f'cx="{int(head[2]) + half}" cy="{head[3]}" r="{half + 110}"'
    return f'<circle class="halo" {place} display="none"/>{head[0]}'


if __name__ == "__main__":
    main()
