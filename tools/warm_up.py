"""Fill the bytecode and font caches, in the order in which a learner needs them.

After installing, make runs this in the background while JupyterLab starts. Compiling every
installed file instead would take longer than the installation.
"""

from importlib import import_module

KERNEL_MODULES = ["ipykernel.kernelapp", "ipykernel.debugger"]
LESSON_MODULES = ["matplotlib.pyplot", "pandas", "sklearn.linear_model", "numba", "distributed"]

if __name__ == "__main__":
    for name in KERNEL_MODULES:
        import_module(name)
    import_module("lecture_utils").explore.first_descent()
    for name in LESSON_MODULES:
        import_module(name)
