"""`oddsbox run`."""

from pathlib import Path

from ..files import frame_to_text
from ..study.run import answered, prepared
from .folders import announce, check_folder
from .options import Workers
from .terminal import send, show
from .workers import working


def answer(path: Path, format: str, out: Path | None, workers: Workers, overwrite: bool) -> None:
    study = prepared(path)
    check_folder(out, study.FILES, study.plan.files, overwrite)
    with working(workers) as study.n_jobs:
        answered(study, path)
        if out is not None:
            announce(study.write(out, overwrite=overwrite), out)
    if format == "text":
        show(study.text())
    else:
        send(frame_to_text(study.frame, format))
