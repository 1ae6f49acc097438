"""Reading TOML, within limits that keep the parser quick and small."""

import re
import tomllib
from pathlib import Path
from typing import Any

MOST_BYTES = 1_000_000
MOST_DEPTH = 32

# tomllib's time and memory grow as the square of the parts of a dotted key.
_LONG_KEY = re.compile(
    rf"""(?:\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){{{MOST_DEPTH}}}"""
)
_TOO_DEEP = f"its keys or brackets are nested more than {MOST_DEPTH} deep: flatten them."


def read_toml(path: Path) -> tuple[str, dict[str, Any]]:
    """Return a study file's text and its contents."""
    try:
        with path.open("rb") as file:
            data = file.read(MOST_BYTES + 1)
        if len(data) > MOST_BYTES:
            raise ValueError(f"a study file may have at most {MOST_BYTES:,} bytes: give its data as a file.")
        text = re.sub(r"\r\n?", "\n", data.decode("utf-8-sig"))
        if _LONG_KEY.search(text):
            raise ValueError(_TOO_DEEP)
        contents = tomllib.loads(text)
    except OSError as error:
        raise ValueError(f"cannot read it ({error.strerror}): give the path of a study file.") from error
    except UnicodeDecodeError as error:
        raise ValueError("a study file must be UTF-8 text: save it with that encoding.") from error
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"this is not valid TOML: {error}. Mend that line.") from error
    except RecursionError:
        raise ValueError(_TOO_DEEP) from None

    level: list[Any] = [contents]
    for _ in range(MOST_DEPTH + 1):
        inner = (each.values() if isinstance(each, dict) else each for each in level)
        level = [value for values in inner for value in values if isinstance(value, dict | list)]
    if level:
        raise ValueError(_TOO_DEEP)
    return text, contents
