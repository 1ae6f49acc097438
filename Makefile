PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: demo test test-oldest lint studies

demo: $(VENV)/.installed
	$(BIN)/oddsbox analyze 54/122 14/65 --prior kumaraswamy --alpha 0.5:2 --beta 0.5:2 --out outputs/mammography

test: $(VENV)/.installed-test
	$(BIN)/pytest -q -n auto

test-oldest:
	PIP_CONSTRAINT=$(CURDIR)/.ci/oldest.txt $(MAKE) test VENV=.venv-oldest

lint: $(VENV)/.installed-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

studies: $(VENV)/.installed
	for study in andrade extreme_points normal_priors independence trials pooling beyond_families error_rates; do \
		$(BIN)/python studies/$$study.py || exit; \
	done

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -e .
	touch $@

$(VENV)/.installed-%: $(VENV)/.installed
	$(BIN)/pip install -q -e ".[$*]"
	touch $@
