"""`oddsbox run`."""

from pathlib import Path

from ..files import frame_to_text
from ..study import run_study
from .folders import announce, check_folder
from .options import Workers
from .terminal import send, show
from .workers import working


def answer(path: Path, format: str, out: Path | None, workers: Workers) -> None:
    check_folder(out)
    with working(workers) as n_jobs:
        study = run_study(path, n_jobs=n_jobs)
        if out is not None:
            announce(study.write(out), out)
    if format == "text":
        show(study.text())
    else:
        send(frame_to_text(study.frame, format))
