"""The editing of XMP sidecars. A DOM keeps the comments, prefixes and properties of other programs."""

from collections.abc import Collection, Iterable
from pathlib import Path
from xml.dom import minidom
from xml.parsers.expat import ExpatError

from wwbrowser.imaging.decoders.registry import has_raw_suffix
from wwbrowser.imaging.metadata.details import SIDECAR_SUFFIX, XMP_NAMESPACES

_RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_EMPTY_SIDECAR = (
    f'<x:xmpmeta xmlns:x="adobe:ns:meta/">\n<rdf:RDF xmlns:rdf="{_RDF}">\n'
    '<rdf:Description rdf:about=""/>\n</rdf:RDF>\n</x:xmpmeta>'
).encode()


def choose_sidecar_path(path: Path, companions: dict[Path, bool]) -> Path:
    """Return the sidecar that takes precedence, or a new one. A JPEG never writes in that of its RAW file."""
    is_raw = has_raw_suffix(path.name)
    sidecars = [
        companion
        for companion, is_shared in companions.items()
        if companion.suffix.lower() == SIDECAR_SUFFIX
        and companion.parent == path.parent
        and (is_raw or not is_shared)
        and companion.stem.count(".") <= path.name.count(".")
    ]
    # Lightroom looks only for the first name, and only beside a RAW file.
    new_path = path.with_suffix(SIDECAR_SUFFIX) if is_raw else path.with_name(path.name + SIDECAR_SUFFIX)
    return max(sidecars, key=lambda sidecar: len(sidecar.name), default=new_path)


def edit_sidecar(
    data: bytes | None, rating: int | None, keywords: Iterable[str], removed_keywords: Collection[str]
) -> bytes | None:
    """Return the sidecar with `rating` and `keywords`, or `data` if it has them. Raise ValueError for non-XMP."""
    try:
        document = minidom.parseString(data or _EMPTY_SIDECAR)
        original = document.toxml("utf-8")
    except (ExpatError, LookupError, RecursionError) as error:
        raise ValueError(f"it is not valid XML ({error})") from error
    descriptions = [
        element
        for element in document.getElementsByTagNameNS(_RDF, "Description")
        if element.parentNode and (element.parentNode.namespaceURI, element.parentNode.localName) == (_RDF, "RDF")
    ]
    if not descriptions:
        raise ValueError("it is not an XMP file")
    if rating is not None:
        _set_rating(document, descriptions, str(rating))
    _set_keywords(document, descriptions, list(keywords), removed_keywords)
    return data if (edited := document.toxml("utf-8")) == original else edited + b"\n"


def _set_rating(document: minidom.Document, descriptions: list[minidom.Element], rating: str) -> None:
    for description in descriptions:
        if attribute := description.getAttributeNodeNS(XMP_NAMESPACES["xmp"], "Rating"):
            attribute.value = rating
            return
    element = _find_property(descriptions, "xmp", "Rating") or _add_property(document, descriptions[0], "xmp", "Rating")
    for child in list(element.childNodes):
        element.removeChild(child)
    element.appendChild(document.createTextNode(rating))


def _set_keywords(
    document: minidom.Document, descriptions: list[minidom.Element], keywords: list[str], removed: Collection[str]
) -> None:
    subject = _find_property(descriptions, "dc", "subject")
    items = {_get_text(item): item for item in subject.getElementsByTagNameNS(_RDF, "li")} if subject else {}
    for keyword, item in items.items():
        if keyword in removed and item.parentNode:
            item.parentNode.removeChild(item)
    present = {keyword.casefold() for keyword in items}
    if not (added := [keyword for keyword in dict.fromkeys(keywords) if keyword.casefold() not in present]):
        return
    subject = subject or _add_property(document, descriptions[0], "dc", "subject")
    prefix = f"{descriptions[0].prefix}:" if descriptions[0].prefix else ""
    if not (bag := next((child for child in subject.childNodes if isinstance(child, minidom.Element)), None)):
        # Some programs write a single keyword as plain text.
        added = list(filter(None, dict.fromkeys([_get_text(subject), *added])))
        subject.childNodes.clear()
        subject.appendChild(bag := document.createElementNS(_RDF, f"{prefix}Bag"))
    for keyword in added:
        item = document.createElementNS(_RDF, f"{bag.prefix}:li" if bag.prefix else "li")
        item.appendChild(document.createTextNode(keyword))
        bag.appendChild(item)


def _find_property(descriptions: list[minidom.Element], prefix: str, name: str) -> minidom.Element | None:
    children = (child for item in descriptions for child in item.childNodes if isinstance(child, minidom.Element))
    return next(
        (child for child in children if (child.namespaceURI, child.localName) == (XMP_NAMESPACES[prefix], name)), None
    )


def _add_property(document: minidom.Document, description: minidom.Element, prefix: str, name: str) -> minidom.Element:
    element = document.createElementNS(XMP_NAMESPACES[prefix], f"{prefix}:{name}")
    element.setAttribute(f"xmlns:{prefix}", XMP_NAMESPACES[prefix])
    return description.appendChild(element)


def _get_text(element: minidom.Element) -> str:
    return "".join(child.data for child in element.childNodes if isinstance(child, minidom.Text)).strip()
