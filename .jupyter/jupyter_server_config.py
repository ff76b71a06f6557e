"""JupyterLab for the course. `make lab` names this file; Binder finds it in its home directory.

It copies the lessons to the directory that LECTURE_FOLDER names, `work` by default, and serves it.
"""

import os
import sys
from pathlib import Path

c = get_config()  # noqa: F821  (Jupyter supplies it)
checkout = Path(__file__).resolve().parents[1]

if checkout == Path.home().resolve():  # On Binder the whole checkout is a temporary copy.
    c.LabApp.default_url = "/lab/tree/notebooks/00_start_here.ipynb"
    # Binder allows one CPU by a cgroup quota. BLAS does not see a quota, and would start a thread
    # in each kernel for every core of the host.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
else:
    directory = checkout / os.path.expanduser(os.environ.get("LECTURE_FOLDER") or "work")
    try:
        from lecture_utils.support.copies import copy_lessons

        copy_lessons(directory)
    except Exception as error:
        # After any exception but SystemExit, Jupyter ignores this file and serves the checkout.
        sys.exit(f"Cannot copy the lessons into {directory}: {type(error).__name__}: {error}")
    c.ServerApp.root_dir = str(directory)  # A restored tab then cannot open an original.
    c.LabApp.default_url = "/lab/tree/00_start_here.ipynb"

# Installing puts a copy of these in the environment. These are the ones that `git pull` updates.
c.LabApp.app_settings_dir = str(checkout / ".jupyter")
c.LabApp.extra_labextensions_path = [str(checkout / "labextensions")]

# Make no network request, so that a lecture works offline.
c.LabApp.news_url = None
c.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
c.LabApp.extension_manager = "readonly"
