"""Images and sidecars with the metadata that photo programs write."""

import io
import struct

from PIL import Image
from PIL.ExifTags import IFD, Base
from PIL.TiffImagePlugin import IFDRational

from support.image_factory import make_random_image

_NAMESPACES = (
    'xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:xmp="http://ns.adobe.com/xap/1.0/" '
    'xmlns:lr="http://ns.adobe.com/lightroom/1.0/" xmlns:digiKam="http://www.digikam.org/ns/1.0/" '
    'xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/" xmlns:aux="http://ns.adobe.com/exif/1.0/aux/"'
)


def build_xmp(attributes="", caption="", **lists):
    """`lists` maps a property, such as dc_subject, to its items."""
    body = "".join(
        f"<{(tag := name.replace('_', ':'))}><rdf:Bag>"
        f"{''.join(f'<rdf:li>{item}</rdf:li>' for item in items)}</rdf:Bag></{tag}>"
        for name, items in lists.items()
    )
    if caption:
        body += f'<dc:description><rdf:Alt><rdf:li xml:lang="x-default">{caption}</rdf:li></rdf:Alt></dc:description>'
    return (
        '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>\n<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><!-- a comment -->'
        f'<rdf:Description rdf:about="" {_NAMESPACES} {attributes}>{body}</rdf:Description></rdf:RDF></x:xmpmeta>\n'
        '<?xpacket end="w"?>'
    ).encode()


def build_exif(make="FUJIFILM", model="X100V", taken="2024:05:31 10:00:00", iso=400, **main_tags):
    exif = Image.Exif()
    exif.update({Base.Make: make, Base.Model: model} | {Base[name]: value for name, value in main_tags.items()})
    exif.get_ifd(IFD.Exif).update(
        {
            Base.DateTimeOriginal: taken,
            Base.LensModel: "XF23mmF2 R",
            Base.ExposureTime: IFDRational(1, 250),
            Base.FNumber: IFDRational(28, 10),
            Base.ISOSpeedRatings: iso,
            Base.FocalLength: IFDRational(23),
        }
    )
    return exif.tobytes()


def save_described_image(path, seed=0, *, pixels=None, iptc=(), **options):
    """`iptc` are pairs of dataset id and bytes, for a JPEG. `options` are Pillow's."""
    path.parent.mkdir(parents=True, exist_ok=True)
    image = Image.fromarray(make_random_image(seed) if pixels is None else pixels)
    if not iptc:
        image.save(path, **options)
        return path
    image.save(buffer := io.BytesIO(), "JPEG", **options)
    data = b"".join(struct.pack(">BBBH", 0x1C, 2, number, len(value)) + value for number, value in iptc)
    payload = b"Photoshop 3.0\x008BIM\x04\x04\0\0" + struct.pack(">I", len(data)) + data + b"\0" * (len(data) % 2)
    path.write_bytes(b"\xff\xd8\xff\xed" + struct.pack(">H", len(payload) + 2) + payload + buffer.getvalue()[2:])
    return path


def read_tree(directory):
    """Return the bytes of every file, hidden ones too, by relative path."""
    return {
        path.relative_to(directory).as_posix(): path.read_bytes() for path in directory.rglob("*") if path.is_file()
    }


def get_names(hits):
    return [getattr(hit, "path", hit).name for hit in hits]
