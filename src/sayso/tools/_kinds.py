"""What kind of file a name suggests, or else its first bytes."""

import re
from contextlib import suppress

from sayso.guard import disk

OTHER = "Other"
_SUFFIXES = {
    "Documents": "pdf doc docx odt rtf txt md tex epub mobi pages xls xlsx ods csv tsv numbers ppt pptx odp key",
    "Images": "jpg jpeg png gif webp avif heic heif bmp tif tiff svg ico psd raw cr2 cr3 nef arw dng",
    "Videos": "mp4 m4v mov mkv webm avi wmv flv mpg mpeg mts m2ts 3gp ogv",
    "Audio": "mp3 m4a aac wav flac ogg opus wma aif aiff",
    "Archives": "zip tar gz tgz bz2 xz zst 7z rar iso",
    "Installers": "exe msi dmg pkg deb rpm apk appimage flatpakref",
    "Code": "py js ts tsx java c h cpp cs go rs rb php swift kt sh ps1 bat sql html css json xml yaml yml toml ipynb",
}
_KIND = {suffix: kind for kind, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
# The first that matches counts, since several kinds share a container.
_BEGINNINGS = {
    "Documents": rb"%PDF-|\{\\rtf|PK\x03\x04.{26}(\[Content_Types]\.xml|mimetypeapplication/(epub|vnd\.oasis))",
    "Images": rb"\xff\xd8\xff|\x89PNG|GIF8[79]a|II\*\0|MM\0\*|RIFF....WEBP|....ftyp(avif|hei[cx]|mif1|crx )",
    "Audio": rb"ID3[\x02-\x04]|\xff[\xf3\xfb]|fLaC|OggS(?!.*theora)|RIFF....WAVE|FORM....AIF|....ftypM4[AB]",
    "Videos": rb"....ftyp|\x1a\x45\xdf\xa3|OggS|RIFF....AVI |FLV\x01|\0\0\x01\xba",
    "Archives": rb"PK\x03\x04|\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!\x1a|.{257}ustar",
    "Code": rb"#! ?/",
}
_LOOKED_AT = 512


def kind_of(name: str) -> str:
    stem, _, suffix = name.rpartition(".")
    return _KIND.get(suffix.lower(), OTHER) if stem else OTHER


def kind_of_file(path: str, name: str) -> str:
    """Looks inside only if there is no extension, as in `scan` or `2301.12345`. Many a program's own type is a zip."""
    if (kind := kind_of(name)) != OTHER or re.search(r".\.[a-zA-Z0-9]?[a-zA-Z]\w*\Z", name):
        return kind
    with suppress(OSError), disk.open_to_read(path) as file:
        head = file.read(_LOOKED_AT)
        return next((kind for kind, pattern in _BEGINNINGS.items() if re.match(pattern, head, re.DOTALL)), OTHER)
    return OTHER
