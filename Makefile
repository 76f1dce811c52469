PYTHON ?= python3
export PATH := $(CURDIR)/.venv/bin:$(PATH)
INSTALLED := .venv/.installed

.PHONY: demo test lint test-slurm bench install

demo: $(INSTALLED)
	snakemake --cores all

test: lint
	pytest --numprocesses 2 --dist loadgroup

lint: $(INSTALLED)
	ruff check .
	ruff format --check .
	snakefmt --check Snakefile workflow/rules
	mypy

# Slurm listens on every address, so its test cluster lives in a network of its own. Needs root.
test-slurm: $(INSTALLED)
	unshare --net pytest tests/slurm

# Peers that are not on PyPI: make bench KYMATIO=checkout NOISEBANDNET=checkout
bench: $(INSTALLED)
	python benchmarks/melody.py
	python benchmarks/jtfs.py $(if $(KYMATIO),--kymatio "$(KYMATIO)")
	python benchmarks/sound.py $(if $(NOISEBANDNET),--noisebandnet "$(NOISEBANDNET)")

install: $(INSTALLED)

$(INSTALLED): envs/requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --requirement envs/requirements.txt --editable .
	touch $@
