"""What kind of file a name suggests."""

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


def kind_of(name: str) -> str:
    stem, _, suffix = name.rpartition(".")
    return _KIND.get(suffix.lower(), OTHER) if stem else OTHER
