from tests.support.guarded import call, guard, root  # noqa: F401
