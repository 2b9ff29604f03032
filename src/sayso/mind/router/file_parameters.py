"""How a plain request about one named file becomes the files tool's parameters."""

import os

from sayso.mind.parsing.folders import file_in, folder_in
from sayso.mind.router.request import Reading, Request, given

ACTIONS = ("trash", "move", "copy", "open")


def read_files(request: Request) -> Reading | None:
    language = request.language
    if not (found := language.pattern("file_request").search(request.text)):
        return None
    action = next(
        name.partition("_")[0] for name, said in found.groupdict().items() if said and name.startswith(ACTIONS)
    )
    source, destination = (folder_in(found[part] or "", language) for part in ("source", "destination"))
    path = file_in(found["name"], source)
    if not path or (found["source"] and not source) or bool(destination) != (action in ("move", "copy")):
        return None
    if destination and destination != found["destination"]:
        destination += os.sep  # A folder that is missing must not become the file's new name.
    return Reading(given(action=action, path=path, destination=destination))
