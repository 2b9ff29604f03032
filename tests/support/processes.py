import contextlib
import subprocess
import sys


@contextlib.contextmanager
def launched(command, **options):
    """A program beside the test. It is killed on the way out, so that a hang fails at once."""
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def started(*words, **pipes):
    """The real command."""
    pipes = pipes or {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return launched([sys.executable, "-m", "sayso", *map(str, words)], text=True, **pipes)
