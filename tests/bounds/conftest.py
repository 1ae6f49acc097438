import numpy as np
import pytest

from oddsbox.bounds.search import Search


@pytest.fixture
def one_vertex(monkeypatch):
    """A search that tries a single vertex, so that only the proof can find a bound."""

    def improve(search, problems, found):
        every = np.arange(len(problems.cases))
        values = search.family.vertices()[[0] * len(every)]
        loss = problems.losses_at(search.model, search.grids(problems).link, every, values)
        found.improve(every, loss, search.part, values)

    monkeypatch.setattr(Search, "improve", improve)


@pytest.fixture(params=["whole search", "one vertex"])
def either_search(request):
    if request.param == "one vertex":
        request.getfixturevalue("one_vertex")
