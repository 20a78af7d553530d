"""Open zip files, and read Word documents, which are zip files too."""

import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree import ElementTree

from turntag.data.readers.decoding import MAX_BYTES, TOO_LARGE
from turntag.errors import InputError, require

_WORD_ENDS = {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}


@contextmanager
def unpacking() -> Iterator[None]:
    """Refuse a damaged archive."""
    try:
        yield
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError, SyntaxError) as error:
        raise InputError(f"The file is damaged, locked or cut off ({error}). Save or download it again.") from error


def check_size(archive: zipfile.ZipFile, names: Iterable[str]) -> None:
    """Refuse members that would unpack to more than the limit. `zipfile` unpacks no more than they declare."""
    require(sum(archive.getinfo(name).file_size for name in names) <= MAX_BYTES, f"Unpacked: {TOO_LARGE}")


def word_text(archive: zipfile.ZipFile) -> str:
    """A Word document's text, with tabs between the cells of its tables."""
    check_size(archive, ["word/document.xml"])
    with unpacking():
        return _text(ElementTree.fromstring(archive.read("word/document.xml")))


def _text(node: Any) -> str:
    tag = node.tag.rpartition("}")[2]
    if tag in ("t", "pPr", "rPr", "drawing", "Fallback", "moveFrom"):
        return node.text or "" if tag == "t" else ""
    inner = "".join(map(_text, node))
    if tag in ("tc", "tr"):
        return " ".join(inner.split()) + "\t" if tag == "tc" else inner[:-1] + "\n"
    return inner + _WORD_ENDS.get(tag, "")
