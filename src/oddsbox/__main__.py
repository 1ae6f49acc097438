"""`python -m oddsbox` is the `oddsbox` command."""

from .cli import main

if __name__ == "__main__":
    main()
