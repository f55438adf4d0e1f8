"""XML files, plain or zipped, to a tree. No entity is resolved and nothing is fetched."""

from __future__ import annotations

import io
import zipfile
import zlib
from typing import TypeAlias

from lxml import etree

from stilema.errors import InputError
from stilema.formats.limits import MAX_BYTES, MAX_XML_TAGS, check_limit
from stilema.formats.text import decode

Element: TypeAlias = etree._Element
_CONTAINER = "META-INF/container.xml"


def xml_text(content: bytes) -> str:
    """The declared encoding is overruled: editors change the real one and leave the declaration."""
    if len(content) > MAX_XML_TAGS:
        check_limit(content.count(b"<"), MAX_XML_TAGS, "XML tags")
    return decode(content).lstrip()


def parse_xml(text: str) -> Element:
    """The root element. lxml itself refuses nesting deeper than 256 levels."""
    try:
        root = etree.fromstring(text.encode(), _parser())
    except etree.XMLSyntaxError as error:
        reason = " ".join(str(error.msg).split())
        raise InputError(
            f"the XML is broken, cut off or nested too deeply ({reason}); "
            "correct it there, or export the score again"
        ) from None
    declarations = root.getroottree().docinfo.internalDTD
    if declarations is not None and declarations.entities():
        raise InputError("the file declares XML entities, which are not read; export it again")
    return root


def child_texts(element: Element) -> dict[str, str]:
    return {child.tag: child.text or "" for child in element}


def unzip_score(content: bytes) -> bytes:
    """The score inside a compressed MusicXML file."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            names = archive.namelist()
            visible = [name for name in names if not name.startswith(("META-INF", "__MACOSX", "."))]
            others = [name for name in visible if name.lower().endswith((".xml", ".musicxml"))]
            listed = []
            if len(others) != 1 and _CONTAINER in names:
                listed = parse_xml(xml_text(_member(archive, _CONTAINER))).xpath("//@full-path")
            for name in [*listed, *others]:
                if name in names:
                    return _member(archive, name)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
        raise InputError(f"the archive is damaged or cut off ({error}); export it again") from None
    raise InputError("the archive holds no score; export it as MusicXML again")


def zip_score(document: bytes) -> bytes:
    listing = '<container><rootfiles><rootfile full-path="score.musicxml"/></rootfiles></container>'
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("mimetype", "application/vnd.recordare.musicxml", zipfile.ZIP_STORED)
        archive.writestr(_CONTAINER, listing)
        archive.writestr("score.musicxml", document)
    return content.getvalue()


def _member(archive: zipfile.ZipFile, name: str) -> bytes:
    member = archive.getinfo(name)
    check_limit(member.file_size, MAX_BYTES, "bytes when unzipped")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("the archive is not compressed as MusicXML requires; export it again")
    with archive.open(member) as file:
        return file.read(member.file_size)  # Inflates no more than this, whatever the data holds.


def _parser() -> etree.XMLParser:
    return etree.XMLParser(
        encoding="utf-8",
        resolve_entities=False,
        no_network=True,
        remove_blank_text=True,
        remove_comments=True,
        remove_pis=True,
    )
