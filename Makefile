PYTHON ?= python3
BIN := .venv/bin
OLDEST := .venv/oldest
SUDO := $(shell [ "$$(id -u)" = 0 ] || echo sudo)

.PHONY: demo test test-oldest lint docs gallery swipl

demo: swipl .venv/installed
	$(BIN)/relrl demo

test: swipl .venv/installed-dev
	$(BIN)/pytest -n 2 --dist loadscope

# Each direct dependency at its lower bound, and what those need in turn at its newest.
test-oldest: swipl .venv/installed-uv
	$(BIN)/uv venv --quiet --clear --python $(BIN)/python $(OLDEST)
	$(BIN)/uv pip install --quiet --python $(OLDEST) --resolution lowest-direct --editable ".[test]"
	$(OLDEST)/bin/pytest -n 2 --dist loadscope

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# Any broken link, or page that the navigation lacks, is an error.
docs: swipl .venv/installed-dev
	$(BIN)/sphinx-build --quiet --fresh-env --fail-on-warning docs site

gallery: swipl .venv/installed-dev
	$(BIN)/python docs/gallery/make.py

swipl:
	@command -v swipl >/dev/null || $(MAKE) --no-print-directory install-swipl

.PHONY: install-swipl
install-swipl:
	if command -v apt-get >/dev/null; then \
		$(SUDO) apt-get update && $(SUDO) apt-get install -y --no-install-recommends swi-prolog-nox; \
	elif command -v brew >/dev/null; then brew install swi-prolog; \
	elif command -v dnf >/dev/null; then $(SUDO) dnf install -y pl; \
	elif command -v pacman >/dev/null; then $(SUDO) pacman -S --noconfirm swi-prolog; \
	else echo "Install SWI-Prolog 9.0 or later: https://www.swi-prolog.org/download/stable"; exit 1; fi

# Debian ships Python without the part that puts pip in a virtual environment.
$(BIN)/pip:
	$(PYTHON) -m venv .venv || { command -v apt-get >/dev/null && $(SUDO) apt-get update \
		&& $(SUDO) apt-get install -y python3-venv && $(PYTHON) -m venv .venv; }

.venv/installed: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-uv: | $(BIN)/pip
	$(BIN)/pip install --quiet "uv>=0.8"
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed
