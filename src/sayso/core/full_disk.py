"""Telling that a disk is full, and keeping room for when it is."""

import errno
import os
import sys
from contextlib import suppress
from pathlib import Path

# Windows reports a quota as a full disk, and has no words for EDQUOT.
ERRORS = (errno.ENOSPC,) if sys.platform == "win32" else (errno.ENOSPC, errno.EDQUOT)


def keep_room(spare: Path, size: int) -> None:
    """Grows a private file to `size`, or as far as it fits. It holds no line end, so lines can be written over it."""
    with suppress(OSError), open(spare, "ab", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
        if (missing := size - file.tell()) > 0:
            file.write(os.urandom(missing).replace(b"\n", b" "))  # Zeros take no room where files are compressed.
