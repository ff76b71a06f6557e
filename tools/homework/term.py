"""The paths of a term's files. Each seed has its own directory, so a new seed alters no mark."""

import hashlib
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

# The interpreter that has the course's packages. It runs all the notebooks' code.
COURSE_PYTHON = os.path.abspath(os.environ.get("COURSE_PYTHON", sys.executable))


class HomeworkError(Exception):
    """Invalid input, with a message that tells the instructor how to correct it."""


@dataclass(frozen=True)
class ProblemSet:
    """A set in one term. The term is an nbgrader course, and the set an assignment in it."""

    name: str
    seed: int

    @property
    def term_directory(self) -> Path:
        return Path("marking", str(self.seed))

    @property
    def database_url(self) -> str:
        return f"sqlite:///{self.term_directory.resolve() / 'gradebook.db'}"

    def get_path(self, directory: str, suffix: str = "") -> Path:
        """The set's entry in a subdirectory of the term, such as submissions/set1."""
        return self.term_directory / directory / f"{self.name}{suffix}"

    def get_notebook_path(self, step: str, student_key: str = ".") -> Path:
        """The notebook at one of nbgrader's steps: source, release or autograded."""
        return self.get_path(f"{step}/{student_key}") / f"{self.name}.ipynb"


def read_seed() -> int:
    path = Path("homework/seed.txt")
    text = path.read_text("utf-8-sig").strip()
    if not text.isdecimal():
        raise HomeworkError(f"{path} should hold one whole number, and holds {text!r}.")
    return int(text)


def compute_digest(content: object) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def write_atomically(path: Path, text: str, encoding: str = "utf-8") -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_suffix(".tmp")
    temporary_path.write_bytes(text.encode(encoding, "replace"))
    temporary_path.replace(path)
