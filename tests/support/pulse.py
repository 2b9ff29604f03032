"""A private sound server with a virtual microphone and speaker."""

import contextlib
import os
import signal
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.support import needs
from tests.support.dbus import PrivateBus
from tests.support.waiting import PATIENCE_S, wait_until

RATE = 16_000
RAW = ["--raw", "--format=float32le", "--channels=1", f"--rate={RATE}", "--latency-msec=20"]
# With a second in hand, a player leaves no gap in a word when it is kept waiting.
BUFFERED = [*RAW, "--latency-msec=1000"]
# For WirePlumber 0.4, and for 0.5.
NO_REAL_DEVICES = {
    "main.lua.d/89-private.lua": "for _, m in ipairs{alsa_monitor, v4l2_monitor, libcamera_monitor} do "
    "m.enable = function() end end",
    "bluetooth.lua.d/90-enable-all.lua": "",
    "wireplumber.conf.d/private.conf": "wireplumber.profiles = { main = "
    "{ hardware.audio = disabled, hardware.bluetooth = disabled, hardware.video-capture = disabled } }",
}


class SoundServer:
    """A context manager around PulseAudio, or around PipeWire with `SoundServer("pipewire")`.

    Programs reach it through `env`, or through `address` in PULSE_SERVER. The default devices are
    `mic` and `speaker`; whatever plays on `room` is heard by `mic`. Samples are 16 kHz mono float32.
    """

    def __init__(self, kind="pulseaudio"):
        self.kind = kind
        self._children = []

    def __enter__(self):
        with contextlib.ExitStack() as stack:
            self._folder = stack.enter_context(tempfile.TemporaryDirectory(prefix="pulse"))
            self._socket, self._door = Path(self._folder, "pulse/native"), Path(self._folder, "door")
            self.address = f"unix:{self._door}"
            private = dict.fromkeys(["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME"], self._folder)
            bus = stack.enter_context(PrivateBus()).address
            self._private = private | {"DBUS_SESSION_BUS_ADDRESS": bus, "DBUS_SYSTEM_BUS_ADDRESS": bus}
            stack.callback(self.kill)
            self.start()
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, *_):
        self._cleanup.close()

    @property
    def env(self):
        return os.environ | {"PULSE_SERVER": self.address, "PIPEWIRE_RUNTIME_DIR": self._folder}

    def start(self):
        """Start the server, or start it again after `kill`, at the same address."""
        options = {"env": self.env | self._private, "stderr": subprocess.DEVNULL}
        if self.kind == "pulseaudio":
            protocol = "--load=module-native-protocol-unix auth-anonymous=1"
            self.launch("pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no", protocol, **options)
        else:
            core = Path(self._folder, "pipewire-0")
            core.unlink(missing_ok=True)
            self.launch("pipewire", **options)
            wait_until(core.exists)
            for name, text in NO_REAL_DEVICES.items():
                path = Path(self._folder, "wireplumber", name)
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)
            self.launch("wireplumber", **options)
            self.launch("pipewire-pulse", **options)
        wait_until(lambda: self.pactl("info"))
        mono = ["channels=1", "channel_map=mono"]
        for sink in ("room", "speaker"):
            self.pactl("load-module", "module-null-sink", f"sink_name={sink}", "rate=48000", "norewinds=1", *mono)
        self.pactl("load-module", "module-remap-source", "source_name=mic", "master=room.monitor", *mono)
        for kind, name in (("sink", "speaker"), ("source", "mic")):
            wait_until(lambda kind=kind, name=name: self._make_default(kind, name))
        self._door.symlink_to(self._socket)  # Only now, or a program that is retrying could get the wrong devices.

    def _make_default(self, kind, name):
        self.pactl(f"set-default-{kind}", name)
        return self.pactl(f"get-default-{kind}").strip() == name

    def kill(self):
        """End the server without warning, and every program that `launch` started."""
        self._door.unlink(missing_ok=True)
        while self._children:
            with self._children.pop(0) as child:
                child.kill()

    def stall(self, seconds):
        """As on a busy machine."""
        self._children[0].send_signal(signal.SIGSTOP)
        time.sleep(seconds)
        self._children[0].send_signal(signal.SIGCONT)

    def launch(self, program, *words, **options):
        """Start a program that uses this server and ends with it."""
        child = subprocess.Popen([needs.program(program), *words], **{"env": self.env} | options)
        self._children.append(child)
        return child

    def pactl(self, *words):
        command = [needs.program("pactl"), f"--server=unix:{self._socket}", *words]
        return subprocess.run(command, env=self.env, capture_output=True, text=True, timeout=PATIENCE_S).stdout

    def listeners(self, device="mic"):
        """The ids of the streams that record from the microphone."""
        sources, streams = (self.pactl("list", "short", what).splitlines() for what in ("sources", "source-outputs"))
        numbers = [row[0] for row in map(str.split, sources) if row[1] == device]
        return {row[0] for row in map(str.split, streams) if row[1] in numbers}

    def say(self, samples, device="room"):
        """Play samples into the microphone, and return when they have been played."""
        player = self.launch("pacat", f"--device={device}", *BUFFERED, stdin=subprocess.PIPE)
        player.communicate(np.asarray(samples, np.float32).tobytes())

    @contextlib.contextmanager
    def call(self, name="Phone", *words, device="mic"):
        """Another program records for as long as the block lasts."""
        command = ["parec", f"--client-name={name}", f"--device={device}", *RAW, *words]
        with self.launch(*command, stdout=subprocess.DEVNULL) as program:
            try:
                yield program
            finally:
                program.kill()

    @contextlib.contextmanager
    def tape(self, device="speaker.monitor"):
        """Record the speaker. Gives a function that returns all the samples so far."""
        with tempfile.NamedTemporaryFile(dir=self._folder) as file:
            recorder = self.launch("parec", f"--device={device}", *RAW, stdout=file)
            try:
                wait_until(lambda: Path(file.name).stat().st_size)
                yield lambda: np.fromfile(file.name, np.float32)
            finally:
                recorder.kill()
