PYTHON ?= python3
UV ?= uv
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --disable-pip-version-check --editable

.PHONY: run test lint format docs picture pins bench

run: .venv/installed
	@$(BIN)/minutebook run $(ARGS)

# With no bytecode kept, every run would rewrite the tests' asserts, and every process compile the bot anew.
test: .venv/installed-dev
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest -q -n auto --dist worksteal $(ARGS)

lint: .venv/installed-dev
	@for link in adapters bot storage; do test -L src/minutebook/$$link || { echo "src/minutebook/$$link is not a link, so mypy would check almost nothing. Clone again with: git -c core.symlinks=true clone" >&2; exit 1; }; done
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/installed-dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

docs: .venv/installed
	$(BIN)/python -m minutebook.adapters.cli.commands_page > docs/commands.md
	$(BIN)/python -m minutebook.adapters.cli.settings_page > docs/settings.md
	$(BIN)/python -m minutebook.adapters.slack.manifest > manifest.yml

picture: .venv/installed
	$(BIN)/python -m scripts.picture docs/chat.svg

# Keeps each pin that still fits. ARGS=--upgrade takes the newest. The image needs setuptools and wheel to build.
pins:
	printf 'setuptools>=77\nwheel\n' | $(UV) pip compile pyproject.toml - --quiet --universal --python-version 3.11 \
		--extra postgres --extra e2e --extra mcp --extra documents --extra embeddings --generate-hashes --no-annotate \
		--custom-compile-command 'make pins' --output-file requirements.txt $(ARGS)

bench: .venv/installed-dev
	$(BIN)/python -m benchmarks.speed $(ARGS)

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "minutebook needs Python 3.11 or later. Try: make PYTHON=python3.11")'
	@$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	@echo 'Installing minutebook into .venv. The first time takes about a minute.' >&2
	@$(INSTALL) '.[documents]'
	@touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	@echo 'Installing minutebook and the test tools into .venv.' >&2
	@$(INSTALL) '.[dev]'
	@touch $@ .venv/installed
