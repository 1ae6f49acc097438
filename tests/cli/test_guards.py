"""No run loses a file, and no input ends in a traceback."""

import errno
from hashlib import sha256
from pathlib import Path

import pytest
import xlsxwriter

from oddsbox.bounds.envelope import Envelope
from oddsbox.cli import many_tables

UNIFORM = "--prior beta --alpha 1 --beta 1"
PLAN = '[tables]\nfile = "trials.csv"\n[priors]\nflat = "beta alpha=1 beta=1"\n'
BATCH = f"batch trials.csv {UNIFORM}"


@pytest.fixture(autouse=True)
def inputs(oddsbox):
    Path("trials.csv").write_text("study,a,b,c,d\nAsh,7,43,2,58\n")
    Path("plan.toml").write_text(PLAN)
    Path("out").mkdir()


@pytest.mark.parametrize("line", [f"analyze 7/50 2/60 {UNIFORM}", f"{BATCH} --format xlsx", "run plan.toml"])
def test_every_file_of_a_report_is_guarded_before_the_work(oddsbox, monkeypatch, line):
    Path("out/report.html").write_text("mine")
    Path("out/notes.csv").write_text("mine")
    assert oddsbox(f"{line} --out out --overwrite").status == 0
    assert Path("out/notes.csv").read_text() == "mine" != Path("out/report.html").read_text(encoding="utf-8")

    monkeypatch.setattr(Envelope, "solve", lambda *_, **__: pytest.fail("the work began"))
    for entry in Path("out/.oddsbox.sha256").read_text().splitlines():
        path = Path("out", entry.split()[1])
        ours = path.read_bytes()
        path.write_text("edited")
        assert f"{path.name} (edited" in oddsbox(f"{line} --out out").refusal()
        assert path.read_text() == "edited"
        path.write_bytes(ours)


def test_a_folder_of_the_first_release_is_ours(oddsbox):
    Path("out/results.csv").write_bytes(b"old")
    assert "results.csv (not from the last run)" in oddsbox(f"{BATCH} --out out").refusal()
    Path("out/.oddsbox.sha256").write_text(f"{sha256(b'old').hexdigest()}  results.csv\n")
    assert oddsbox(f"{BATCH} --out out").status == 0


@pytest.mark.parametrize("name", ["bounds.csv", "bounds[1].xlsx"])
def test_one_file_replaces_only_results(oddsbox, name):
    Path(name).write_text("mine")
    assert "--overwrite" in oddsbox(f"{BATCH} --out {name}").refusal()
    assert oddsbox(f"{BATCH} --out {name} --overwrite").status == 0
    assert oddsbox(f"{BATCH} --out {name}").status == 0
    Path(name).write_bytes(edited := Path(name).read_bytes() + b"my note")
    assert f"{name} (edited since" in oddsbox(f"{BATCH} --out {name}").refusal()
    assert Path(name).read_bytes() == edited


def test_a_folder_s_run_leaves_our_single_files(oddsbox):
    for out in "out/bounds.csv", "out/other.csv", "out", "out/results.csv", "out", "out/bounds.csv":
        assert oddsbox(f"{BATCH} --out {out}").status == 0
    assert Path("out/other.csv").exists()


@pytest.mark.parametrize("out", ["out", "out/results.csv"])
def test_a_read_only_file_is_never_replaced(oddsbox, out):
    Path("out/results.csv").touch(0o444)
    assert "read-only" in oddsbox(f"{BATCH} --out {out} --overwrite").refusal()


@pytest.mark.parametrize("out", ["loop", "loop/below", "loop/bounds.csv"])
def test_a_loop_of_links(oddsbox, out):
    Path("loop").symlink_to("loop")
    assert "form a loop" in oddsbox(f"{BATCH} --out {out}").refusal()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("x = " + "[" * 5000 + "]" * 5000, "32 deep"),
        ("x = " + "{a = " * 100 + "1" + "}" * 100, "32 deep"),
        ("a." * 30_000 + "a = 1", "32 deep"),
        ("[" + '"a" . ' * 30_000 + "a]", "32 deep"),
        ("#" * 2_000_000, "1,000,000 bytes"),
    ],
    ids=range(5),
)
def test_a_study_file_has_limits(oddsbox, line, cause):
    Path("plan.toml").write_text(f"{line}\n{PLAN}")
    assert cause in oddsbox("run plan.toml").refusal()


def test_a_label_too_long_for_a_workbook(oddsbox):
    Path("trials.csv").write_text(f"study,a,b,c,d\n{'x' * 32_768},7,43,2,58\n")
    assert "32,767" in oddsbox(f"{BATCH} --out bounds.xlsx").refusal()
    assert not Path("bounds.xlsx").exists()


def test_a_workbook_that_cannot_be_written(oddsbox, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(xlsxwriter.Workbook, "_store_workbook", full)
    assert "No space left" in oddsbox(f"{BATCH} --out bounds.xlsx").refusal()


@pytest.mark.parametrize(("error", "status"), [(MemoryError, 2), (KeyError, 70)])
def test_status_1_is_for_verify_alone(oddsbox, monkeypatch, error, status):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(many_tables, "answer", fail)
    assert oddsbox(BATCH).status == status
