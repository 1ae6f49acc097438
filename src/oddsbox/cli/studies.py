"""`oddsbox run`."""

from pathlib import Path

from ..files import frame_to_text
from ..study.run import answered, prepared
from .folders import check_folder
from .one_table import name_failures, write
from .options import Workers
from .terminal import progress_bar, send, show
from .workers import working


def answer(
    path: Path, format: str, out: Path | None, workers: Workers, overwrite: bool, is_design: bool = False
) -> None:
    study = prepared(path, is_design=is_design)
    check_folder(out, study.FILES, study.plan.files, overwrite)
    with working(workers) as study.n_jobs, progress_bar() as progress:
        answered(study, path, progress)
        write(study, out, [], overwrite)
    if format == "text":
        show(study.text())
    else:
        send(frame_to_text(study.frame, format))
    name_failures(study)
