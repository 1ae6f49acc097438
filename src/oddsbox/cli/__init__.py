"""The `oddsbox` command.

`app` declares the commands and `options` their options. Neither imports the library until a command
runs, so `--help` is quick.
"""

from .app import main

__all__ = ["main"]
