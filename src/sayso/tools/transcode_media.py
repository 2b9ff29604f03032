"""Converting video and audio files with ffmpeg. The originals stay as they are."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from sayso.core import folders, full_disk
from sayso.core.errors import SaysoError
from sayso.guard import Context, Convert, Params, Plan, Stamp, Tier, Tool
from sayso.guard.children import run_child
from sayso.guard.outcomes import plural
from sayso.guard.walking import statuses, walk
from sayso.tools._kinds import kind_of
from sayso.tools._steps import FreeNames, make_folders, split_extension, stamp

OUTPUT_FOLDER = "converted"
# No playlists: one named like a video could make ffmpeg read other files, or the network.
DEMUXERS = "mov,matroska,avi,asf,flv,mpeg,mpegts,mpegvideo,ogg,mp3,aac,wav,flac,aiff,gif"
QUANTISER = {"high": 18, "medium": 23, "small": 28}
AV1_QUANTISER = {"high": 25, "medium": 32, "small": 40}
VIDEO = "-map 0:V:0 -map 0:a? -c:a aac -b:a 160k -movflags +faststart -f mp4"
AUDIO = {
    "mp3": "-vn -c:a libmp3lame -q:a 2 -f mp3",
    "m4a": "-vn -c:a aac -b:a 192k -f ipod",
    "flac": "-vn -c:a flac -f flac",
    "wav": "-vn -f wav",
}
# In the order tried. Hardware that is missing fails at once.
HARDWARE = {
    "videotoolbox": "-vf {scale} -pix_fmt yuv420p -q:v {percent}",
    "nvenc": "-vf {scale} -pix_fmt yuv420p -cq {q} -b:v 0",
    "qsv": "-vf {scale} -pix_fmt nv12 -global_quality {q}",
    "vaapi": "-vaapi_device /dev/dri/renderD128 -vf {scale},format=nv12,hwupload -global_quality {native}",
}
SOFTWARE = {
    "h264": {"libx264": "-preset fast"},
    "hevc": {"libx265": "-preset fast"},
    "av1": {"libsvtav1": "-preset 8", "libaom-av1": "-b:v 0 -cpu-used 6"},
}
_working: dict[tuple[str, str], list[str]] = {}


class Transcode(Params):
    path: str = Field(description="A media file, or a folder of them.")
    format: Literal["mp4", "mp3", "m4a", "flac", "wav"] = Field("mp4", description="What to convert to.")
    codec: Literal["h264", "hevc", "av1"] = Field(
        "h264", description="For video. H.264 plays anywhere; HEVC is smaller, and AV1 smaller still."
    )
    quality: Literal["high", "medium", "small"] = Field("medium", description="For video.")
    max_height: int | None = Field(None, ge=16, le=8640, description="Shrink taller video to this many lines.")
    recursive: bool = Field(False, description="Also convert what is in subfolders.")
    destination: str | None = Field(None, description="The folder for the new files. Unset: `converted`, beside them.")


def transcode_media(params: Transcode, context: Context) -> Plan:
    policy, path = context.policy, context.policy.readable(params.path)
    beside = path if os.path.isdir(path) else os.path.dirname(path)
    folder = policy.writable(params.destination or os.path.join(beside, OUTPUT_FOLDER))
    if not (os.path.isdir(path) or os.path.isfile(path)):
        raise SaysoError(f"{path} is not a file or a folder.")
    _ffmpeg()
    sources = _media_in(path, folder, params, context) if os.path.isdir(path) else [path]
    if not sources:
        raise SaysoError(f"{path} holds nothing that converts to {params.format}.")
    steps = make_folders(folder)
    held = {} if steps else statuses(folder)
    options = params.model_dump(include={"format", "codec", "quality", "max_height"})
    stamps = {source: stamp(source) for source in sources}
    there = {_fingerprint(Stamp.of(status)) for status in held.values()}
    made = {source: output for source in sources if (output := _last_made(source, stamps[source], options)) in there}
    outputs = set(made.values())  # With the destination among the sources, they would be converted in turn.
    fresh = [source for source in sources if source not in made and _fingerprint(stamps[source]) not in outputs]
    names = FreeNames(held)
    for source in fresh:
        name = names.take(f"{split_extension(os.path.basename(source))[0]}.{params.format}")
        steps.append(Convert(source, os.path.join(folder, name), stamps[source], options))
    summary = f"Convert {plural(len(fresh), 'file')} to {params.format}, in {folder}."
    return Plan(
        summary if fresh else f"There is nothing new to convert into {folder}.",
        steps,
        {"files": len(fresh), "skipped": len(made), "format": params.format, "destination": folder},
        remark=f"{plural(len(made), 'file')} skipped, as converted before." if made else "",
    )


def _receipt(source: str, source_stamp: Stamp, options: Mapping[str, Any]) -> Path:
    """The file that says what this source, as it is and with these options, was last converted into."""
    job = ascii((source, _fingerprint(source_stamp), sorted(options.items())))
    return folders.home() / "converted" / hashlib.sha256(job.encode()).hexdigest()


def _last_made(source: str, source_stamp: Stamp, options: Mapping[str, Any]) -> str:
    receipt = _receipt(source, source_stamp, options)
    return receipt.read_text(encoding="ascii") if receipt.exists() else ""


def _fingerprint(file: Stamp) -> str:
    return f"{file.size} {file.modified_ns}"


def _media_in(top: str, output: str, params: Transcode, context: Context) -> list[str]:
    def wanted(entry: os.DirEntry[str]) -> bool:
        context.check()
        return not (entry.name.startswith(".") or entry.path == output or context.policy.protects(entry))

    kinds = ("Videos",) if params.format == "mp4" else ("Videos", "Audio")
    entries = filter(wanted, walk(top, lambda folder: params.recursive and wanted(folder)))
    return sorted(each.path for each in entries if each.is_file(follow_symlinks=False) and kind_of(each.name) in kinds)


def convert(step: Convert, output: str, context: Context) -> None:
    name, options = os.path.basename(step.source), step.options

    def progress(line: str) -> None:
        key, _, microseconds = line.partition("=")
        if key == "out_time_us" and microseconds.isdigit():
            context.progress(int(microseconds) / 1e6, None, f"Seconds of {name} converted")

    if options["format"] in AUDIO:
        attempts = {"audio": AUDIO[options["format"]].split()}
    else:
        settings = (options["codec"], options["quality"], options["max_height"])
        encoders = _encoders(options["codec"], context)
        attempts = {encoder: [*_encoding(encoder, *settings), *VIDEO.split()] for encoder in encoders}
    reading = ["-protocol_whitelist", "file", "-format_whitelist", DEMUXERS, "-i", f"file:{step.source}"]
    for encoder, encoding in attempts.items():
        command = [*_ffmpeg(), "-progress", "pipe:1", *reading, *encoding, "-y", f"file:{output}"]
        finished = run_child(command, context, tether=True, on_line=progress)
        # Some versions end with status 0 when it is the end of the file that does not fit.
        for code in full_disk.ERRORS:
            if f": {os.strerror(code)}" in finished.stderr:
                raise OSError(code, os.strerror(code))
        if finished.status == 0:
            context.run.note("transcode_media", f"By the {encoder} encoder.")
            with suppress(OSError):  # Without it, the file is only converted again.
                (receipt := _receipt(step.source, step.stamp, options)).parent.mkdir(exist_ok=True)
                receipt.write_text(_fingerprint(stamp(output)), encoding="ascii")
            return
    raise SaysoError(f"ffmpeg could not convert {step.source}: {' '.join(finished.stderr.splitlines()[-3:])}")


def _encoding(encoder: str, codec: str, quality: str, max_height: int | None) -> list[str]:
    # H.264 needs an even width and height.
    scale = f"scale=-2:trunc(min(ih\\,{max_height})/2)*2" if max_height else "scale=trunc(iw/2)*2:trunc(ih/2)*2"
    q = (AV1_QUANTISER if codec == "av1" else QUANTISER)[quality]
    if speed := SOFTWARE[codec].get(encoder):
        options = f"-vf {scale} -pix_fmt yuv420p -crf {q} {speed}"
    else:
        native = q * 4 if codec == "av1" else q  # AV1's own scale runs to 255.
        options = HARDWARE[encoder.partition("_")[2]].format(scale=scale, q=q, percent=110 - 2 * q, native=native)
    # Apple's players know HEVC only by this tag.
    return ["-c:v", encoder, *options.split(), *(["-tag:v", "hvc1"] if codec == "hevc" else [])]


def _encoders(codec: str, context: Context) -> list[str]:
    """The first hardware encoder that encodes a test frame, then the software ones for what the hardware refuses."""
    ffmpeg = _ffmpeg()
    if (key := (ffmpeg[0], codec)) not in _working:
        frame = [*ffmpeg, "-f", "lavfi", "-i", "color=size=320x240", "-frames:v", "1"]
        names = (f"{codec}_{hardware}" for hardware in HARDWARE)
        trials = ((name, [*frame, *_encoding(name, codec, "medium", None), "-f", "null", "-"]) for name in names)
        found = next(([name] for name, trial in trials if run_child(trial, context).status == 0), [])
        _working[key] = [*found, *SOFTWARE[codec]]
    return _working[key]


def _ffmpeg() -> list[str]:
    if (program := shutil.which("ffmpeg")) is None:
        raise SaysoError("ffmpeg is not on PATH. Install it with your package manager, or from ffmpeg.org.")
    return [program, "-nostdin", "-loglevel", "error"]


tool = Tool(
    "transcode_media",
    "Convert video to MP4, or video and audio to an audio format. The originals are kept, "
    "and files that were converted before are skipped.",
    Transcode,
    transcode_media,
    Tier.UNDOABLE,
    untrusted=True,
    convert=convert,
)
