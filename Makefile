PYTHON ?= python3
VENV := .venv
# What goes into the compiled messages. Edits to Python files need no new install.
INTERFACES := pyproject.toml $(shell find src/maps_interfaces -type f)

.PHONY: demo test lint setup colcon

demo: setup
	$(VENV)/bin/maps demo

# Three workers suit two cores, since the tests of the graph spend much of their time waiting.
# With every core busy, more threads for linear algebra would only spin.
# The tests start hundreds of processes, which must not each compile the source where Python keeps no bytecode.
test: $(VENV)/.test
	$(VENV)/bin/python -m compileall -q src
	OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 $(VENV)/bin/pytest --numprocesses 3 --dist worksteal

lint: $(VENV)/.lint
	$(VENV)/bin/ruff check .
	$(VENV)/bin/ruff format --check .
	$(VENV)/bin/mypy
	$(VENV)/bin/lint-imports

setup: $(VENV)/.installed

$(VENV)/.installed: $(INTERFACES)
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 13) else \
	  "The ROS 2 wheels need Python 3.11 or 3.12: make PYTHON=python3.12")'
	@echo "Installing MAPS and ROS 2 into $(VENV). This takes a few minutes, once."
	$(PYTHON) -m venv $(VENV)
	$(VENV)/bin/pip install --quiet --editable .
	@touch $@

# An extra's packages are read from pyproject.toml, since naming the project again would rebuild the messages.
listed = $$($(PYTHON) -c 'import tomllib; p = tomllib.load(open("pyproject.toml", "rb")); print(*$(1))')

$(VENV)/.%: $(VENV)/.installed
	set -f; $(VENV)/bin/pip install --quiet $(call listed,p["project"]["optional-dependencies"]["$*"])
	@touch $@

# The standard ROS build, on the wheels. With ROS 2 installed, run colcon itself instead.
colcon:
	$(PYTHON) -m venv .venv-colcon
	touch .venv-colcon/COLCON_IGNORE
	set -f; .venv-colcon/bin/pip install --quiet cmake colcon-bash colcon-cmake colcon-metadata colcon-ros \
	  colcon-package-selection colcon-test-result $(call listed,p["build-system"]["requires"] + p["project"]["dependencies"] \
	  + p["project"]["optional-dependencies"]["test"])
	. .venv-colcon/bin/activate && colcon build --base-paths src
