"""One module per command, named as the command is, with its click object in `command`.

`sayso --help` imports them all, so each imports what it needs inside its function.
"""
