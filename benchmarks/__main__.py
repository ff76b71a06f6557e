"""Print the course's timings: `python -m benchmarks`, or name some of ALL after that."""

import subprocess
import sys

ALL = ["install", "drag", "waits", "lessons"]
ALL += ["sgd", "logistic", "autodiff", "sharded", "tables", "homework"]

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(ALL):
        sys.exit(f"no benchmark is called {min(unknown)!r}; choose from {', '.join(ALL)}")
    for name in sys.argv[1:] or ALL:
        print(f"\n== {name}", flush=True)
        subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=True)
