import contextlib
import subprocess
import sys


@contextlib.contextmanager
def started(*words, **pipes):
    """The real command, beside the test. It is killed on the way out, so that a hang fails at once."""
    pipes = pipes or {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-m", "sayso", *map(str, words)], text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()
