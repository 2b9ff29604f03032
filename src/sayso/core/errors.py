"""Failures that a user can understand. Anything else that is raised is a bug."""


class SaysoError(Exception):
    """The message names the cause and, where there is one, the fix."""

    exit_status = 1


class BadUsage(SaysoError):
    exit_status = 2


class Denied(SaysoError):
    exit_status = 3
