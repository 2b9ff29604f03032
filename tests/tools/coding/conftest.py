from tests.support.delegating import delegate, either_way, repository, sandboxed  # noqa: F401
