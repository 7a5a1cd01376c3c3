"""The EXIF, XMP, IPTC and text metadata of a file. Corrupt parts are treated as missing."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import IO, Any
from xml.etree import ElementTree

from PIL import Image
from PIL.ExifTags import IFD, Base

MAIN_IFD = 0
_RDF_NAMESPACE = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_STRUCTURAL_NAMESPACES = (_RDF_NAMESPACE, "{adobe:ns:meta/}", "{http://www.w3.org/XML/1998/namespace}")
_XMP_KEYS = ("xmp", "XML:com.adobe.xmp")
_RAW_EXIF_KEY = "Raw profile type exif"
_IPTC_RESOURCE_ID = 0x0404


@dataclass(frozen=True)
class Tags:
    exif: Mapping[int, Mapping[int, Any]] = field(default_factory=dict)
    """The values by IFD and tag number."""
    xmp: bytes = b""
    iptc: bytes = b""
    text: Mapping[str, str] = field(default_factory=dict)
    """PNG's text chunks, by keyword."""

    def get_exif(self, tag: int) -> Any:
        """Return the value of `tag` in the EXIF IFD, or else in the main IFD, where TIFF/EP stores the same tags."""
        return self.exif.get(IFD.Exif, {}).get(tag) or self.exif.get(MAIN_IFD, {}).get(tag)

    @cached_property
    def xmp_properties(self) -> list[tuple[str, str]]:
        """Pairs of `{namespace}name` and value. An XMP array produces one pair per item."""
        with suppress(ElementTree.ParseError, ValueError, LookupError, RecursionError):
            # Stripping would cut the last character of UTF-16, which only a sidecar uses.
            data = self.xmp if self.xmp.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else self.xmp.strip(b"\0 \r\n")
            return list(_flatten_xmp(ElementTree.fromstring(data), ""))
        return []

    @cached_property
    def iptc_datasets(self) -> list[tuple[int, bytes]]:
        """Pairs of dataset ID and value from the IPTC application record (record 2)."""
        datasets, start = [], 0
        while self.iptc[start : start + 1] == b"\x1c" and start + 5 <= len(self.iptc):
            end = start + 5 + int.from_bytes(self.iptc[start + 3 : start + 5])
            if self.iptc[start + 1] == 2:
                datasets.append((self.iptc[start + 2], self.iptc[start + 5 : end]))
            start = end
        return datasets


def read_tags(info: Mapping[Any, Any]) -> Tags:
    """Parse the tags in a Pillow `info` dictionary."""
    exif = Image.Exif()
    with suppress(Exception):
        exif.load(info.get("exif") or bytes.fromhex("".join(info.get(_RAW_EXIF_KEY, "").split("\n")[3:])))
    return Tags(
        _read_ifds(exif),
        _coerce_to_bytes(next((info[key] for key in _XMP_KEYS if key in info), b"")),
        info.get("photoshop", {}).get(_IPTC_RESOURCE_ID, b""),
        {key: text for key, text in info.items() if isinstance(text, str) and key not in (*_XMP_KEYS, _RAW_EXIF_KEY)},
    )


def read_tiff_tags(file: IO[bytes]) -> Tags:
    """Read the tags of a TIFF-structured file, with IFDs at any offset. ORF and RW2 differ only in signature."""
    file.seek(0)
    header, exif = file.read(16), Image.Exif()
    is_little_endian = header[:2] == b"II"
    exif.endian, exif.bigtiff = "<" if is_little_endian else ">", b"+" in header[2:4]
    offset = header[8:16] if exif.bigtiff else header[4:8]
    with suppress(Exception):
        exif.load_from_fp(file, int.from_bytes(offset, "little" if is_little_endian else "big"))
    ifds = _read_ifds(exif)
    return Tags(ifds, _coerce_to_bytes(ifds[MAIN_IFD].pop(Base.XMLPacket, b"")))


def _read_ifds(exif: Image.Exif) -> dict[int, dict[int, Any]]:
    ifds: dict[int, dict[int, Any]] = {MAIN_IFD: {}}
    with suppress(Exception):
        for tag in list(exif):
            with suppress(Exception):
                ifds[MAIN_IFD][tag] = exif[tag]
    for ifd in (IFD.Exif, IFD.GPSInfo, IFD.Interop):
        with suppress(Exception):
            ifds[ifd] = exif.get_ifd(ifd)
    return ifds


def _coerce_to_bytes(value: object) -> bytes:
    return value if isinstance(value, bytes) else value.encode() if isinstance(value, str) else b""


def _flatten_xmp(element: ElementTree.Element, path: str) -> Iterator[tuple[str, str]]:
    """Yield (property path, value) pairs. Attributes and child elements are equivalent in RDF, and treated alike."""
    if not element.tag.startswith(_STRUCTURAL_NAMESPACES):
        path += element.tag
    if text := (element.text or "").strip() or element.get(f"{_RDF_NAMESPACE}resource"):
        yield path, text
    for name, value in element.items():
        if value and not name.startswith(_STRUCTURAL_NAMESPACES):
            yield path + name, value
    for child in element:
        yield from _flatten_xmp(child, path)
