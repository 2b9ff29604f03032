"""The command line."""

import sys

# For a Ctrl-C that comes during the imports, before click is there to catch it.
sys.excepthook = lambda kind, *rest: None if kind is KeyboardInterrupt else sys.__excepthook__(kind, *rest)
