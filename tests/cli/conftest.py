import json
import shlex
import sys
from typing import NamedTuple

import pytest

from oddsbox.cli import main


class Run(NamedTuple):
    status: int
    out: str
    err: str

    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out, parse_constant=lambda word: pytest.fail(f"{word} is not strict JSON"))

    def refusal(self):
        assert (self.status, self.out, self.err.count("Error")) == (2, "", 1), self
        return self.err


@pytest.fixture
def oddsbox(monkeypatch, capsys, tmp_path):
    """Run a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(line):
        monkeypatch.setattr(sys, "argv", ["oddsbox", *shlex.split(line)])
        with pytest.raises(SystemExit) as ended:
            main()
        return Run(ended.value.code, *capsys.readouterr())

    return run
