"""The mpmath route, under the import path that the manual gives it."""

from ..reference import *  # noqa: F403
