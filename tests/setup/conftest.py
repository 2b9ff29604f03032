from tests.support.guarded import guard, root  # noqa: F401
