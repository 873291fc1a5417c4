PYTHON ?= python3
BIN := $(CURDIR)/.venv/bin
export PATH := $(BIN):$(CURDIR)/.tools/bin:$(PATH)

.PHONY: run test lint soak bench openapi figures pin redis

run: .venv/run redis
	$(BIN)/planted serve $(ARGS)

test: .venv/dev redis
	$(BIN)/planted compile
	$(BIN)/pytest --numprocesses 2 --dist worksteal $(ARGS)

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

soak: .venv/dev redis
	$(BIN)/python tests/soak.py $(ARGS)

bench: .venv/peers redis
	$(BIN)/python -m benchmarks $(if $(QUICK),--quick) $(if $(INSTANCES),--instances $(INSTANCES)) $(ARGS)

openapi: .venv/run
	$(BIN)/python -c 'from planted_service.web.app import openapi_text; print(openapi_text(), end="")' > openapi/openapi.json

figures: .venv/run
	scripts/figures

pin:
	PYTHON=$(PYTHON) scripts/pin

redis:
	@scripts/install-redis

.venv/run: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "planted needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/dev .venv/peers: .venv/%: .venv/run
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[$*]'
	touch $@
