"""Checks on the keys and values of a study file. Every message says where the fault is."""

import difflib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

_KINDS: dict[type, str] = {str: "text in quotes", list: "a list in square brackets", dict: "a table of keys"}


def checked(given: object, allowed: Mapping[str, type], required: Collection[str] = ()) -> dict[str, Any]:
    """A TOML table whose keys are all known, and whose values have the types that are `allowed`."""
    if not isinstance(given, dict):
        raise ValueError(f"expected {_KINDS[dict]}; got {given!r}.")
    for key, value in given.items():
        if key not in allowed:
            near = difflib.get_close_matches(key.lower(), allowed, n=1)
            hint = f" Did you mean {near[0]!r}?" if near else ""
            raise ValueError(f"unknown key {key!r}.{hint} The keys here are: {', '.join(allowed)}.")
        if not isinstance(value, allowed[key]):
            raise ValueError(f"{key} must be {_KINDS[allowed[key]]}; got {value!r}.")
    if missing := [key for key in required if key not in given]:
        raise ValueError(f"add the missing key {missing[0]!r}.")
    return given


@contextmanager
def within(place: str) -> Iterator[None]:
    """Put the place in front of any complaint about its contents."""
    try:
        yield
    except (ValueError, TypeError) as error:
        raise ValueError(f"{place}: {error}") from error
