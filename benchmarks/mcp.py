"""The MCP server's start-up and calls, small and very large, on standard input and output and over HTTP.

    python -m benchmarks.mcp [start] [small] [large] [--peer PATH_TO_VTAI] [--calls N]

The client writes a line of JSON-RPC and reads the answer, so that no client library's time is counted. Each server
has a scratch home. `start` runs from the process's start to the list of tools: the median of five. `small` gives the
median after five calls to warm up, with the servers taking turns; --peer adds vtai-agent to these two. `large` is a
call of each kind on a fresh server, with the size of the answer and the server's peak memory (Linux only).
"""

import argparse
import http.client
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any

SAYSO = str(Path(sys.executable).with_name("sayso"))
TOKEN = "a-token-for-the-benchmark"
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
WARM_UP = 5
PEER = "vtai"


class OverStdio:
    def __init__(self, *command: str) -> None:
        pipe = subprocess.PIPE
        self.child: Any = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self.ask("initialize", HELLO)
        self._send({"method": "notifications/initialized"})

    def ask(self, method: str, params: dict[str, Any]) -> Any:
        self._send({"id": time.monotonic_ns() % 2**31, "method": method, "params": params})
        while "id" not in (answer := json.loads(self.child.stdout.readline())):
            pass
        return answer["result"]

    def close(self) -> None:
        self.child.communicate()

    def _send(self, message: dict[str, Any]) -> None:
        self.child.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.child.stdin.flush()


class OverHttp:
    def __init__(self) -> None:
        self.child: Any = subprocess.Popen([SAYSO, "mcp", "--transport=http", "--port=0"], stderr=subprocess.PIPE)
        assert self.child.stderr
        port = re.findall(rb":(\d+)/mcp", self.child.stderr.readline())[0]
        self._connection = http.client.HTTPConnection("127.0.0.1", int(port))
        self._headers = {
            "Authorization": f"Bearer {TOKEN}",
            "Content-Type": "application/json",
            "Accept": "application/json, text/event-stream",
        }
        self.ask("initialize", HELLO)

    def ask(self, method: str, params: dict[str, Any]) -> Any:
        body = json.dumps({"jsonrpc": "2.0", "id": time.monotonic_ns() % 2**31, "method": method, "params": params})
        self._connection.request("POST", "/mcp", body.encode(), self._headers)
        response = self._connection.getresponse()
        self._headers["Mcp-Session-Id"] = response.headers["Mcp-Session-Id"]
        return json.loads(re.findall(rb"data: (.+)", response.read())[-1])["result"]

    def close(self) -> None:
        self._connection.close()
        self.child.terminate()
        self.child.communicate()


Server = OverStdio | OverHttp
Servers = dict[str, Callable[[], Server]]


def medians_ms(rivals: list[Callable[[], Any]], calls: int) -> list[float]:
    times: list[list[float]] = [[] for _ in rivals]
    for _ in range(WARM_UP + calls):
        for rival, own in zip(rivals, times, strict=True):
            started = time.perf_counter()
            rival()
            own.append(time.perf_counter() - started)
    return [statistics.median(own[WARM_UP:]) * 1000 for own in times]


def folder_of(parent: Path, files: int) -> str:
    folder = parent / str(files)
    folder.mkdir(parents=True)
    for number in range(files):
        (folder / f"file-{number}.{('pdf', 'jpg', 'zip')[number % 3]}").write_text(str(number))
    return str(folder)


def time_start(servers: Servers) -> None:
    def start_s(start: Callable[[], Server]) -> float:
        started = time.perf_counter()
        with closing(start()) as server:
            server.ask("tools/list", {})
            return time.perf_counter() - started

    for name, start in servers.items():
        print(f"start to tools/list, {name}: {statistics.median(start_s(start) for _ in range(5)):.2f} s")


def time_small(servers: Servers, downloads: Path, calls: int) -> None:
    small, large = folder_of(downloads, 100), folder_of(downloads, 1000)
    cases: list[tuple[str, str, dict[str, Any]]] = [
        ("system_info", "system_info", {}),
        ("disk_audit, 100 files", "disk_audit", {"path": small}),
        ("disk_audit, 1,000 files", "disk_audit", {"path": large}),
        ("organize_files preview, 100 files", "organize_files", {"path": small}),
        ("organize_files preview, 1,000 files", "organize_files", {"path": large}),
        ("run_shell ls", "run_shell", {"command": f"ls {small}"}),
        ("a denied call", "run_shell", {"command": "no-such-program"}),
    ]
    with ExitStack() as stack:
        running = {name: stack.enter_context(closing(start())) for name, start in servers.items()}
        for title, tool, arguments in cases:
            for_peer = {
                "run_shell": arguments | {"dry_run": False},
                "organize_files": {"directory": arguments.get("path"), "dry_run": True},
                "disk_audit": arguments | {"include_caches": False},
            }.get(tool, arguments)
            rivals: list[Callable[[], Any]] = [
                partial(server.ask, "tools/call", {"name": tool, "arguments": for_peer if name == PEER else arguments})
                for name, server in running.items()
            ]
            if "denied" not in title and (failures := [got for rival in rivals if (got := rival()).get("isError")]):
                raise SystemExit(f"{title} failed: {failures}")
            medians = zip(running, medians_ms(rivals, calls), strict=True)
            print(f"{title}: {', '.join(f'{name} {ms:.2f} ms' for name, ms in medians)}")


def time_large(servers: Servers, downloads: Path) -> None:
    many, few = folder_of(downloads, 100_000), folder_of(downloads, 1)
    with (text := downloads / "text").open("w") as file:
        file.writelines(f"{'x' * 99}\n" * 10_000 for _ in range(300))
    cases: list[tuple[str, str, dict[str, Any]]] = [
        ("a plan of 100,000 moves", "organize_files", {"path": many}),
        ("a plan of 100,000 copies", "backup_sync", {"source": many, "destination": f"{many}-copy"}),
        ("a plan of 100,000 removals", "backup_sync", {"source": few, "destination": many, "mirror": True}),
        ("300 MB of output", "run_shell", {"command": f"cat {text}"}),
    ]
    for title, tool, arguments in cases:
        for name in ("stdio", "HTTP"):
            with tempfile.TemporaryDirectory() as os.environ["SAYSO_HOME"], closing(servers[name]()) as server:
                server.ask("tools/list", {})
                started = time.perf_counter()
                answer = server.ask("tools/call", {"name": tool, "arguments": arguments})
                took_s, size_kb = time.perf_counter() - started, len(json.dumps(answer)) // 1000
                assert not answer.get("isError"), answer
                peak_kb = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{server.child.pid}/status").read_text())[0]
            print(f"{title}, {name}: {took_s:.2f} s, answer {size_kb} kB, peak {int(peak_kb) >> 10} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["start", "small", "large"])
    parser.add_argument("--peer")
    parser.add_argument("--calls", type=int, default=40)
    options = parser.parse_args()
    servers: Servers = {"stdio": partial(OverStdio, SAYSO, "mcp"), "HTTP": OverHttp}
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HOME=home, SAYSO_HOME=f"{home}/sayso", SAYSO_MCP_TOKEN=TOKEN, FASTMCP_CHECK_FOR_UPDATES="off")
        if options.peer:
            subprocess.run([options.peer, "init"], check=True, stdout=subprocess.DEVNULL)
            servers[PEER] = partial(OverStdio, options.peer, "serve")
        if "start" in options.parts:
            time_start(servers)
        if "small" in options.parts:
            time_small(servers, Path(home, "Downloads"), options.calls)
        if "large" in options.parts:
            time_large(servers, Path(home, "Downloads"))


if __name__ == "__main__":
    main()
