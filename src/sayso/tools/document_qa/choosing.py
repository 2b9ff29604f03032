"""Which documents a question is about."""

import os
import re

from sayso.core.errors import SaysoError
from sayso.guard import Context
from sayso.memory.words import UNSPACED, stems
from sayso.tools._names import find, fold
from sayso.tools._passages import sought
from sayso.tools._problem import Problem

MAX_DOCUMENTS = 200
MAX_NAMED = 5
MAX_NAMES = 100_000
WALK_S = 10
_SUFFIX = re.compile(r"\.(pdf|docx|md|markdown|html?|txt)(?![a-z0-9])", re.IGNORECASE)
_DOCUMENT = re.compile(rf"{_SUFFIX.pattern}(/|$)")


def choose(path: str | None, question: str, context: Context) -> tuple[list[str], set[str]]:
    """Also what to look for in them. A file's name, when the question holds it, is not what is asked."""
    terms = sought(_SUFFIX.sub(" ", question))
    if path is None:
        documents = _named(_documents_in([r for r in context.policy.roots if os.path.isdir(r)], context), question)
        if not 0 < len(documents) <= MAX_NAMED:
            raise Problem("which_document")
    elif os.path.isdir(path := context.policy.readable(path)):
        documents = _documents_in([path], context)
        named = _named(documents, question)
        # A word that happens to be in one name is no reason to leave the other documents out.
        if named and (len(documents) > MAX_DOCUMENTS or fold(os.path.basename(named[0])) in fold(question)):
            documents = named
        if not documents:
            raise SaysoError(f"{path} holds no PDF, DOCX, Markdown, HTML or text documents.")
        if len(documents) > MAX_DOCUMENTS:
            raise SaysoError(f"{path} holds more than {MAX_DOCUMENTS} documents. Name one, or a subfolder.")
    else:
        documents = [path]
    naming = set.intersection(*map(_name_stems, documents))
    return documents, terms - naming or (set() if len(terms) <= 1 else terms)


def _documents_in(tops: list[str], context: Context) -> list[str]:
    paths = set()
    for top in tops:
        found, complete = find(lambda names: bool(_DOCUMENT.search(names)), top, context, WALK_S, MAX_NAMES)
        if not complete:
            raise SaysoError(f"{top} is too large to look through at once. Give the document's path.")
        paths.update(found)
    # Word keeps a lock file called ~$NAME beside an open document.
    visible = (path for path in paths if not os.path.basename(path).startswith((".", "~$")))
    return sorted(path for path in visible if os.path.isfile(path) and not os.path.islink(path))


def _named(documents: list[str], question: str) -> list[str]:
    """Those whose whole name is in the question, or else that share the most words with it."""
    said, folded = sought(_SUFFIX.sub(" ", question)), fold(question)
    said = {term for term in said if not re.fullmatch(f"[{UNSPACED}]", term)}

    def fit(path: str) -> tuple[int, int]:
        name = fold(os.path.basename(path))
        whole = name in folded and re.search(rf"(?<![a-z0-9а-я_-]){re.escape(name)}", folded)
        return len(name) if whole else 0, len(said & _name_stems(path))

    fits = {path: fit(path) for path in documents}
    best = max(fits.values(), default=(0, 0))
    return [path for path in documents if fits[path] == best] if any(best) else []


def _name_stems(path: str) -> set[str]:
    return stems(os.path.splitext(os.path.basename(path))[0])
