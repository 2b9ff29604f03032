"""What this computer has, and how much of it is in use."""

import os
import platform
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from sayso.core.errors import SaysoError
from sayso.guard import Context, Params, Result, Tool
from sayso.tools._sizes import in_units

GPU_VENDORS = {"0x8086": "Intel", "0x1002": "AMD", "0x10de": "NVIDIA"}


class SystemInfo(Params):
    pass


def system_info(_: SystemInfo, context: Context) -> Result:
    memory, cores, disks, gpus, battery = psutil.virtual_memory(), os.cpu_count(), _disks(), _gpus(context), _battery()
    system = f"{platform.system()} {platform.release()}"
    facts = {
        "os": system,
        "cpu": {"name": _processor(), "cores": cores, "load": round(psutil.getloadavg()[0], 2)},
        "memory": {"total_bytes": memory.total, "available_bytes": memory.available},
        "disks": disks,
        "gpus": gpus,
        "battery": battery,
        "uptime_s": round(time.time() - psutil.boot_time()),
    }
    lines = [f"Disk {d['path']}: {in_units(d['free_bytes'])} free of {in_units(d['total_bytes'])}" for d in disks]
    lines += [f"GPU: {gpu}" for gpu in gpus]
    if battery:
        lines.append(f"Battery: {battery['percent']}%{', plugged in' if battery['plugged_in'] else ''}")
    summary = f"{system}, {cores} cores, {in_units(memory.available)} of {in_units(memory.total)} memory free."
    return Result(summary, facts, "\n".join(lines))


def _processor() -> str:
    with suppress(OSError), Path("/proc/cpuinfo").open(encoding="utf-8") as lines:
        for line in lines:
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.machine()


def _disks() -> list[dict[str, Any]]:
    disks: dict[str, dict[str, Any]] = {}
    mounted = [(part.device, part.mountpoint) for part in psutil.disk_partitions() if part.fstype != "squashfs"]
    for device, path in mounted or [("", Path.home().anchor)]:  # A container may list no disk.
        with suppress(OSError):  # An empty card reader.
            usage = shutil.disk_usage(path)
            disks.setdefault(device, {"path": path, "total_bytes": usage.total, "free_bytes": usage.free})
    return list(disks.values())


def _gpus(context: Context) -> list[str]:
    if sys.platform == "darwin":
        return ["Apple silicon"] if platform.machine() == "arm64" else []
    named = []
    if program := shutil.which("nvidia-smi"):
        from sayso.guard.children import run_child

        with suppress(SaysoError):
            query = [program, "--query-gpu=name,memory.total", "--format=csv,noheader"]
            if (finished := run_child(query, context, timeout_s=5)).status == 0:
                named = finished.stdout.splitlines()
    codes = (file.read_text(encoding="ascii").strip() for file in Path("/sys/class/drm").glob("card?/device/vendor"))
    vendors = [GPU_VENDORS[code] for code in codes if code in GPU_VENDORS]
    return named + [vendor for vendor in vendors if not (named and vendor == "NVIDIA")]


def _battery() -> dict[str, Any] | None:
    with suppress(OSError):
        if battery := psutil.sensors_battery():
            return {"percent": round(battery.percent), "plugged_in": battery.power_plugged}
    return None


tool = Tool(
    "system_info", "Report this computer's system, CPU, memory, disks, GPU and battery.", SystemInfo, system_info
)
