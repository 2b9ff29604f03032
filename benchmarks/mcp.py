"""The time of an MCP call, beside vtai-agent's.

    python -m benchmarks.mcp [--peer PATH_TO_VTAI] [--calls N]

Both servers run at once on standard input and output, each with a scratch home, and take turns. The client writes a
line of JSON-RPC and reads the answer, so that no client library's time is counted. Each figure is the median after
five calls to warm up. Sayso alone is then timed over HTTP, on one kept connection.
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
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

SAYSO = str(Path(sys.executable).with_name("sayso"))
TOKEN = "a-token-for-the-benchmark"
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
WARM_UP = 5


class OverStdio:
    def __init__(self, *command: str) -> None:
        started, pipe = time.perf_counter(), subprocess.PIPE
        self._child: Any = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL)
        self.ask("initialize", HELLO)
        self._send({"method": "notifications/initialized"})
        self.ask("tools/list", {})
        self.start_s = time.perf_counter() - started

    def ask(self, method: str, params: dict[str, Any]) -> Any:
        self._send({"id": time.monotonic_ns() % 2**31, "method": method, "params": params})
        while "id" not in (answer := json.loads(self._child.stdout.readline())):
            pass
        return answer["result"]

    def close(self) -> None:
        self._child.communicate()

    def _send(self, message: dict[str, Any]) -> None:
        self._child.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self._child.stdin.flush()


class OverHttp:
    def __init__(self) -> None:
        self._child: Any = subprocess.Popen([SAYSO, "mcp", "--transport=http", "--port=0"], stderr=subprocess.PIPE)
        port = re.findall(rb":(\d+)/mcp", self._child.stderr.readline())[0]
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
        self._child.terminate()
        self._child.communicate()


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


def compare(home: Path, peer: str, calls: int) -> None:
    subprocess.run([peer, "init"], check=True, stdout=subprocess.DEVNULL)
    small, large = folder_of(home / "Downloads", 100), folder_of(home / "Downloads", 1000)
    cases = [
        ("system_info", "system_info", {}),
        ("disk_audit, 100 files", "disk_audit", {"path": small}),
        ("disk_audit, 1,000 files", "disk_audit", {"path": large}),
        ("organize_files preview, 100 files", "organize_files", {"path": small}),
        ("organize_files preview, 1,000 files", "organize_files", {"path": large}),
        ("run_shell ls", "run_shell", {"command": f"ls {small}"}),
        ("a denied call", "run_shell", {"command": "no-such-program"}),
    ]
    with (
        closing(OverStdio(SAYSO, "mcp")) as ours,
        closing(OverStdio(peer, "serve")) as theirs,
        closing(OverHttp()) as web,
    ):
        print(f"start to tools/list (once): Sayso {ours.start_s:.2f} s, vtai {theirs.start_s:.2f} s")
        for title, tool, arguments in cases:
            for_peer = {
                "run_shell": arguments | {"dry_run": False},
                "organize_files": {"directory": arguments.get("path"), "dry_run": True},
                "disk_audit": arguments | {"include_caches": False},
            }.get(tool, arguments)
            mine, other, over_http = (
                partial(server.ask, "tools/call", {"name": tool, "arguments": given})
                for server, given in ((ours, arguments), (theirs, for_peer), (web, arguments))
            )
            if "denied" not in title and (failures := [r for r in (mine(), other()) if r.get("isError")]):
                raise SystemExit(f"{title} failed: {failures}")
            sayso_ms, peer_ms = medians_ms([mine, other], calls)
            print(
                f"{title}: Sayso {sayso_ms:.2f} ms, vtai {peer_ms:.2f} ms, {peer_ms / sayso_ms:.1f}x;"
                f" Sayso over HTTP {medians_ms([over_http], calls)[0]:.2f} ms"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--peer", default="vtai")
    parser.add_argument("--calls", type=int, default=40)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HOME=home, SAYSO_HOME=f"{home}/sayso", SAYSO_MCP_TOKEN=TOKEN, FASTMCP_CHECK_FOR_UPDATES="off")
        compare(Path(home), options.peer, options.calls)


if __name__ == "__main__":
    main()
