"""A program to install as `claude`. It logs each turn to $AGENT_LOG, with the time at which it had the text.

With arguments it speaks stream-json. Without, it is a terminal agent: "work" keeps it busy until Escape, which puts
the word back in its box. "ask" brings up a question, and a paste of "race" does so before it is drawn.
"""

import json
import os
import re
import sys
import time
from pathlib import Path

QUESTION = "Do you want to proceed?\r\n❯ 1. Yes\r\n  2. No"


def install(folder):
    program = Path(folder, "claude")
    program.write_text(f"#!{sys.executable}\n{Path(__file__).read_text()}")
    program.chmod(0o755)
    return program


def logged(log):
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def _log(text):
    entry = json.dumps({"text": text, "at": time.monotonic()})
    with Path(os.environ["AGENT_LOG"]).open("a") as log:
        log.write(entry + "\n")


def _stream():
    for message in map(json.loads, sys.stdin):
        if message["type"] == "control_request":
            print('a stray line\n{"type": "control_response"}', flush=True)
        elif (text := message["message"]["content"]) == "crash":
            sys.exit("Out of memory")
        else:
            _log(text)
            words = {"type": "content_block_delta", "delta": {"text": "Done."}}
            print(json.dumps({"type": "stream_event", "event": words}), '{"type": "result"}', sep="\n", flush=True)


def _terminal():
    import tty

    tty.setraw(0)
    draft = mode = ""
    while True:
        status = "esc to interrupt" if mode == "work" else ""
        print("\x1b[?2004h\x1b[H\x1b[J" + (QUESTION if mode == "ask" else f"{status}\r\n> {draft}"), end="", flush=True)
        for pasted, key in re.findall(r"(?s)\x1b\[200~(.*?)\x1b\[201~|(.)", os.read(0, 65536).decode()):
            if mode == "ask" and key:
                _log(f"answered with {key!r}")
                mode = ""
            elif key in ("\x1b", "\x15"):
                draft, mode = mode if key == "\x1b" else "", ""
            elif key == "\r":
                _log(draft)
                draft, mode = "", draft
            elif pasted == "race":
                mode = "ask"
            else:
                draft += pasted or key


if __name__ == "__main__":
    _stream() if sys.argv[1:] else _terminal()
