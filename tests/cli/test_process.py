"""How the command starts and ends."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import oddsbox as ob
from oddsbox.cli import findings, workers

COMMAND = [sys.executable, "-m", "oddsbox"]


def test_version(oddsbox):
    assert oddsbox("--version") == (0, f"oddsbox {ob.__version__}\n", "")


@pytest.mark.parametrize("command", ["analyze", "batch", "run"])
def test_help_has_examples(oddsbox, command):
    assert oddsbox(f"{command} --help").out.count(f"oddsbox {command} ") > 1


def test_help_does_not_load_the_library():
    traced = [sys.executable, "-X", "importtime", "-m", "oddsbox", "analyze", "--help"]
    assert "numpy" not in subprocess.run(traced, capture_output=True, text=True, check=True).stderr


def test_a_terminal_that_knows_only_ascii():
    words = ["analyze", "3/10", "4/10", "--prior", "beta", "--alpha", "1", "--beta", "1"]
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run([*COMMAND, *words, "--event", "死"], capture_output=True, env=environment)
    assert done.returncode == 0 and b"Event:   \\u6b7b" in done.stdout


@pytest.mark.parametrize("line", ["analyze 3/10 4/10", "--help", "--version"])
def test_a_closed_pipe(line):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, *line.split()], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(
    ("line", "stream"), [("--help", "stdout"), ("analyze x", "stderr"), ("--x", "stderr")]
)
def test_a_full_device(line, stream):
    with Path("/dev/full").open("wb") as full:
        assert subprocess.run([*COMMAND, *line.split()], **{stream: full}).returncode == 2


@pytest.mark.parametrize(
    ("failure", "ending"),
    [
        (KeyboardInterrupt(), (130, "", "Interrupted.\n")),
        (ob.ConvergenceError("No."), (3, "", "Error: No.\n")),
    ],
)
def test_failures_in_the_work(oddsbox, monkeypatch, failure, ending):
    def fail(*_):
        raise failure

    monkeypatch.setattr(findings, "answer", fail)
    assert oddsbox("analyze 3/10 4/10") == ending


@pytest.fixture
def dead_address():
    """A port of our own, on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"tcp://127.0.0.1:{held.getsockname()[1]}"


def test_a_scheduler_without_dask(oddsbox, monkeypatch, dead_address):
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "oddsbox[dask]" in oddsbox(f"analyze 3/10 4/10 --scheduler {dead_address}").refusal()


def test_a_scheduler_that_does_not_answer(oddsbox, monkeypatch, dead_address):
    pytest.importorskip("distributed")
    monkeypatch.setattr(workers, "CONNECT_SECONDS", 0.2)
    assert "No Dask scheduler answers" in oddsbox(f"analyze 3/10 4/10 --scheduler {dead_address}").refusal()
