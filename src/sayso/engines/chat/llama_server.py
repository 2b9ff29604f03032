"""The child process that serves the embedded model.

It reads its settings from one line of standard input, prints its address, and lives until that input closes. The
system closes it however Sayso ends, so the model is never left running.
"""

import json
import os
import signal
import sys
import threading

import xllamacpp


def serve(model: str, key: str, threads: int, context: int) -> xllamacpp.Server:
    params = xllamacpp.CommonParams()
    params.model.path = model
    params.hostnames = ["127.0.0.1"]
    params.api_keys = [key]
    params.ui = params.endpoint_slots = False
    params.verbosity = 1  # errors
    params.cpuparams.n_threads = params.cpuparams_batch.n_threads = threads
    params.n_ctx = context
    # A cancelled request is noticed between batches.
    params.n_batch = params.n_ubatch = 64
    # With one slot, a request always finds the cached prefix. Other prompts wait in memory for their turn.
    params.n_parallel = 1
    params.cache_ram_mib = 512
    params.enable_reasoning = 0
    params.sampling.temp = 0.4
    return xllamacpp.Server(params)


def end_with_parent() -> None:
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    settings = json.loads(sys.stdin.readline())
    parent = threading.Thread(target=end_with_parent, daemon=True)
    parent.start()
    server = serve(**settings)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())  # only a failure to load is read
    print(server.listening_address, flush=True)
    parent.join()
