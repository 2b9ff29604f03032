"""Reading what REA printed, which can run to hundreds of megabytes."""

import hashlib
import json
import os
import re
from dataclasses import dataclass

from sayso.core.errors import SaysoError
from sayso.guard import Context

MAX_IDS, MAX_EXCERPT = 1000, 50_000
CHUNK = 2**23
_ID = re.compile(rb'"evidence_id"\s{0,9}:\s{0,9}"([\w.:-]{1,100})"|"(ev_[0-9a-f]{8,97})"')
_LONGEST_ID = 200


@dataclass(frozen=True)
class Evidence:
    sha256: str
    ids: list[str]
    size: int
    excerpt: str  # Its start.

    @property
    def is_whole(self) -> bool:
        return self.size <= MAX_EXCERPT


def read_evidence(path: str, as_json: bool, context: Context) -> Evidence:
    digest, ids, overlap = hashlib.sha256(), dict[str, None](), b""
    with open(path, "rb") as file:
        start = chunk = file.read(CHUNK)
        while chunk:
            context.check()
            digest.update(chunk)
            if len(ids) < MAX_IDS:
                ids |= dict.fromkeys((named or bare).decode() for named, bare in _ID.findall(overlap + chunk))
            overlap, chunk = chunk[-_LONGEST_ID:], file.read(CHUNK)
    if not start.strip():
        raise SaysoError("REA printed no evidence.")
    if as_json and len(start) < CHUNK:
        try:
            json.loads(start)
        except (ValueError, RecursionError) as error:
            raise SaysoError(f"REA's evidence is not JSON: {error}") from None
    excerpt = start[:MAX_EXCERPT].decode("utf-8-sig", "replace")
    return Evidence(digest.hexdigest(), list(ids)[:MAX_IDS], os.path.getsize(path), excerpt)
