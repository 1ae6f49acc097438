"""The `oddsbox` command.

`app` lists the commands. None imports the library until it runs, so `--help` is quick.
"""

from .app import main

__all__ = ["main"]
