"""The lessons' content: lesson04/ belongs to lesson 4, and lessonA/ to appendix A.

Importing this package imports each directory's exercises.py, which registers its exercises.
"""

from importlib import import_module
from pathlib import Path

from ..exercises.kinds import DEFAULT_LESSON, EXERCISES, RESERVED_NAMES

for path in sorted(Path(__file__).parent.glob("lesson*/exercises.py")):
    suffix = path.parent.name.removeprefix("lesson")
    with DEFAULT_LESSON.set(int(suffix) if suffix.isdigit() else suffix):
        import_module(f".{path.parent.name}.exercises", __name__)
    RESERVED_NAMES.update(EXERCISES)
