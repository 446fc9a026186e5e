PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test quick lint bench install

demo: .venv/has-demo
	$(BIN)/latticener predict general --text 新华社记者王小明昨天从杭州赶到北京大学采访。
	$(BIN)/latticener train demo --overwrite

test: .venv/has-test
	$(BIN)/pytest -n 2 --dist loadfile

quick: .venv/has-test
	$(BIN)/pytest -n 2 -m "not slow"

lint: .venv/has-test .venv/has-lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: .venv/has-bench
	$(BIN)/python scripts/bench_speed.py

install: $(addprefix .venv/has-,test lint bench demo gpu serve spacy tensorboard transformers vectors)

# torch goes first, so that the pinned release is the one that everything else finds.
.venv/has-torch:
	$(PYTHON) -m venv .venv
	$(PIP) torch==2.13.0
	touch $@

.venv/has-%: .venv/has-torch setup.cfg
	$(PIP) --editable ".[$*]"
	touch $@
