"""The router, fitted once for each set of phrases and kept in the cache."""

import hashlib
from pathlib import Path

from sayso.config import Settings
from sayso.core import language
from sayso.core.errors import BadUsage
from sayso.engines import hub
from sayso.engines.embedder import embedder
from sayso.mind.parsing import plain
from sayso.mind.router import Router, classifier
from sayso.mind.router.router import examples

FITTED = "classifier.npz"


def router(settings: Settings) -> Router:
    """The first sentence loads the embedding model: call `warm_up` beforehand, in a thread if need be."""
    _check_names(settings)
    known, model = examples(settings.router.phrases), embedder(settings.router.model)

    def fit(folder: Path) -> None:
        classifier.Classifier.fit(known, model).save(folder / FITTED)

    folder = hub.converted(f"router-{_digest(settings)}", fit)
    return Router(classifier.Classifier.load(folder / FITTED), known, model, settings.language)


def _check_names(settings: Settings) -> None:
    built_in = language.language(language.FALLBACK).data["phrases"]
    for name in settings.router.phrases.keys() - built_in.keys():
        from sayso.tools import Catalogue

        if name not in list(Catalogue()) and not name.startswith(tuple(getattr(settings, "servers", ()))):
            raise BadUsage(f"router.phrases.{name}: there is no such tool. Choose from {', '.join(built_in)}.")


def _digest(settings: Settings) -> str:
    """Of all that the fit depends on, the code included."""
    sources = [Path(str(module.__file__)) for module in (classifier, plain, language)]
    contents = [path.read_bytes() for path in sources + sorted(language.FOLDER.glob("*.toml"))]
    return hashlib.sha256(b"".join([*contents, repr(settings.router).encode(errors="replace")])).hexdigest()[:16]
