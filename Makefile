# Every target first installs what it needs into VENV, and again when pyproject.toml changes.
PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin
CHECK_VERSION = -c 'import sys; sys.exit(sys.version_info < (3, 14))' 2>/dev/null
INSTALL = $(BIN)/python tools/install.py
# uv compiles no bytecode, so Python must be able to cache it at the first import.
unexport PYTHONDONTWRITEBYTECODE
LAB = $(BIN)/python -m jupyterlab --config=.jupyter/jupyter_server_config.py --ip=127.0.0.1 --allow-root
# Two workers with one BLAS thread each. A notebook's cells share a kernel, so files stay whole.
PYTEST = OMP_NUM_THREADS=1 $(BIN)/python -m pytest -n 2 --dist loadfile
# nbgrader has an environment of its own, and runs the notebooks' code in the course's.
GRADER = $(VENV)/nbgrader
HOMEWORK = COURSE_PYTHON=$(BIN)/python $(GRADER)/bin/python -m tools.homework

.PHONY: help lab lecture author test test-slow lint torch refresh nbdime site binder bench
.PHONY: homework grade mark problems check-venv

help:
	@echo "make lab       open your own copy of the course, in work/"
	@echo "make lecture   open a clean copy, in lectures/, drawn for a projector"
	@echo "make author    open the lessons themselves, in notebooks/, to change them"
	@echo "make torch     add PyTorch, for lesson 15 (several GB on Linux: see docs/install.md)"
	@echo "make site      build the lessons as web pages, in site/"
	@echo "make homework  write the students' problem sets, in marking/ (SET=set1 for one)"
	@echo "make grade     mark the submissions, and write the spreadsheet and the feedback"
	@echo "make mark      open nbgrader's page, to mark written answers"
	@echo "make problems  open the problem sets themselves, in homework/, to change them"
	@echo "make test      run the tests and check every lesson's outputs"
	@echo "make test-slow run the other tests: slides, site, browsers and homework"
	@echo "make lint      check style and types"
	@echo "make refresh   run the lessons and store their outputs (LESSONS='04 05' for some)"
	@echo "make nbdime    have git diff and merge this checkout's notebooks cell by cell"
	@echo "make binder    write the Binder link into README.md, from the git remote"
	@echo "make bench     run the benchmarks"

lab: $(VENV)/.has-course
	$(LAB) $(ARGS)

lecture: $(VENV)/.has-course
	LECTURE_PROJECTOR=1 LECTURE_FOLDER=lectures/$$(date +%Y-%m-%d_%H%M%S) $(LAB) $(ARGS)

author: $(VENV)/.has-course
	LECTURE_FOLDER=notebooks $(LAB) $(ARGS)

test: $(VENV)/.has-test
	$(PYTEST) -m "not slow" $(ARGS)

test-slow: $(VENV)/.has-test $(GRADER)/.has-nbgrader
	GRADER_PYTHON=$(GRADER)/bin/python $(PYTEST) -m slow $(ARGS)

lint: $(VENV)/.has-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# No other target installs PyTorch.
torch: $(VENV)/.has-torch

refresh: $(VENV)/.has-course
	$(BIN)/python -m tools.refresh $(LESSONS)

# By their full paths, so that git finds them when the environment is not active.
nbdime: $(VENV)/.has-diff
	git config diff.jupyternotebook.command "'$$(cd $(BIN) && pwd)/git-nbdiffdriver' diff"
	git config merge.jupyternotebook.driver "'$$(cd $(BIN) && pwd)/git-nbmergedriver' merge %O %A %B %L %P"

site: $(VENV)/.has-site
	$(BIN)/python -m tools.website

binder: | check-venv
	$(BIN)/python tools/binder_link.py $(ARGS)

bench: $(VENV)/.has-bench $(GRADER)/.has-nbgrader
	GRADER_PYTHON=$(GRADER)/bin/python $(BIN)/python -m benchmarks $(ARGS)

homework: $(GRADER)/.has-nbgrader
	$(HOMEWORK) release $(SET) $(ARGS)

grade: $(GRADER)/.has-nbgrader
	$(HOMEWORK) grade $(SET) $(ARGS)

mark: $(GRADER)/.has-nbgrader
	$(HOMEWORK) mark $(ARGS)

# nbgrader's JupyterLab, which has a panel for the kinds of cell, with the course's kernel.
problems: $(GRADER)/.has-nbgrader
	$(BIN)/python -m ipykernel install --prefix $(GRADER)
	$(GRADER)/bin/python -m jupyterlab homework --ip=127.0.0.1 --allow-root --LabApp.app_settings_dir=.jupyter $(ARGS)

$(GRADER)/.has-nbgrader: tools/homework/requirements.txt | $(VENV)/.has-course
	$(BIN)/python -m venv --without-pip $(GRADER)
	$(INSTALL) $(GRADER) --requirement $<
	@touch $@

$(VENV)/pyvenv.cfg:
	@$(PYTHON) $(CHECK_VERSION) || { \
	  echo "This course needs Python 3.14 or newer, but '$(PYTHON) --version' says: $$($(PYTHON) --version 2>&1)"; \
	  echo "Install Python 3.15 and name it, as in: make $(MAKECMDGOALS) PYTHON=python3.15"; exit 1; } >&2
	$(PYTHON) -m venv --without-pip $(VENV)

# An existing VENV may have been made by an older Python, or by one that has since been removed.
check-venv: | $(VENV)/pyvenv.cfg
	@$(BIN)/python $(CHECK_VERSION) || { \
	  echo "This course needs Python 3.14 or newer, but '$(BIN)/python --version' says: $$($(BIN)/python --version 2>&1)"; \
	  echo "Install Python 3.15, delete the directory $(VENV), and run: make $(MAKECMDGOALS) PYTHON=python3.15"; \
	  echo "Your notebooks in work/ are not affected."; exit 1; } >&2

$(VENV)/.has-course: pyproject.toml | check-venv
	$(INSTALL) $(VENV) --editable .
	@touch $@
	@nice $(BIN)/python tools/warm_up.py >/dev/null 2>&1 &

# The extras of pyproject.toml. Each includes the course.
$(VENV)/.has-%: pyproject.toml | check-venv
	$(INSTALL) $(VENV) --editable ".[$*]"
	@touch $@ $(VENV)/.has-course
