"""Parse the names that a learning platform gives to the files of a download."""

import re
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath

from tools.homework.term import compute_digest

# Each matches the start of a file's name or of a directory's. docs/homework.md has examples.
NAME_PATTERNS = {
    "Moodle": r"(?P<name>.+?)(_(?P<id>\d+))?_assignsubmission_",
    # The title is taken to end at the first underscore, as a username may contain one too.
    "Blackboard": r"[^_]*_(?P<id>.+?)_attempt_(?P<time>\d{4}(-\d\d){5})",
    "Brightspace": r"(?P<id>\d+-\d+) - (?P<name>.+?) ?- (?P<time>[^-]*\d{4}.*?)( - |$)",
    # A group's name may end in a short number. An attachment's id is long, unlike a month.
    "Canvas": r"((?P<name>.*?(_(?P<number>\d{1,3}))?)_)??(?P<late>(LATE|late)_)?"
    r"(?P<anonymous>anon_)?(?P<id>(?(anonymous)[A-Za-z0-9]{5}|(?<=_)\d+))_(\d{5,}_|text\b|link\b)",
}
TIME_FORMATS = ["%Y-%m-%d-%H-%M-%S", "%b %d, %Y %I%M %p", "%d %B, %Y %I%M %p", "%d %B %Y %I%M %p"]
ANONYMOUS = "Anonymous"


@dataclass(frozen=True, order=True)
class Student:
    """A student or a group. Two are equal only if both fields are, so that no two can merge."""

    name: str
    id: str = ""

    @property
    def key(self) -> str:
        """The id in nbgrader's gradebook and on disk: safe in HTML, and on any file system."""
        words = re.findall(r"[^\W_]+", f"{self.name} {self.id}".lower())
        return "-".join([*words, ""])[-50:].lstrip("-") + compute_digest([self.name, self.id])[:6]


@dataclass(frozen=True)
class Origin:
    """What a file's path says about it."""

    student: Student
    platform: str | None = None
    time: datetime | None = None
    late: bool = False
    other_ids: tuple[str, ...] = ()  # other readings of an ambiguous name, for a roster to decide


def parse_time(text: str) -> datetime | None:
    text = re.sub(r"\b(\d{3} [AP]M)", r"0\1", text)  # or 122 PM would be parsed as 12:02
    for time_format in TIME_FORMATS:
        with suppress(ValueError):
            return datetime.strptime(text, time_format)
    return None


def parse_name(name: str, platform: str) -> Origin | None:
    if not (match := re.match(NAME_PATTERNS[platform], name)):
        return None
    fields = defaultdict(str, match.groupdict(""))
    student = Student(ANONYMOUS if fields["anonymous"] else fields["name"], fields["id"])
    suffixes = [student.id[i + 1 :] for i, character in enumerate(student.id) if character == "_"]
    other_ids = tuple(filter(None, [fields["number"], *suffixes]))
    return Origin(student, platform, parse_time(fields["time"]), bool(fields["late"]), other_ids)


def detect_platform(paths: list[PurePosixPath]) -> str:
    """The platform that named most files. Canvas's loose pattern also fits others' zip files."""
    votes = Counter(p for p in NAME_PATTERNS for path in paths if find_origins(path, p))
    return max(NAME_PATTERNS, key=lambda name: votes[name] / (2 if name == "Canvas" else 1))


def find_origins(path: PurePosixPath, platform: str) -> list[Origin]:
    return [origin for part in path.parts if (origin := parse_name(part, platform))]


def parse_paths(paths: list[PurePosixPath], set_name: str) -> list[Origin | None]:
    """The outermost part that the platform named decides, unless it contains several students.

    Any other file's path is the student's name. One that is still named after the set, such as
    `set1 (2).ipynb`, takes its directory's name, and at the top level it has no origin.
    """
    platform = detect_platform(paths)
    copy_suffix = r"( ?\(\d+\)|[-_ ](copy ?\d*|\d)?)*"  # what browsers and Jupyter append
    default_name = re.compile(rf"(?i)(copy of )?({re.escape(set_name)}|untitled\d*){copy_suffix}")
    stems = {p: [re.sub(r"\.(ipynb.*|zip)$", "", part) for part in p.parts] for p in paths}
    student_directories = {p.parent for p in paths if default_name.fullmatch(stems[p][-1])}
    nested_students = defaultdict(set)
    for origins in (find_origins(path, platform) for path in paths):
        for outer, inner in zip(origins, origins[1:]):
            nested_students[outer].add(inner.student)

    def parse_path(path: PurePosixPath) -> Origin | None:
        if origins := [o for o in find_origins(path, platform) if len(nested_students[o]) < 2]:
            return origins[0]
        in_student_directory = path.parent.name and path.parent in student_directories
        parts = stems[path][:-1] if in_student_directory else stems[path]
        return None if all(map(default_name.fullmatch, parts)) else Origin(Student("/".join(parts)))

    return list(map(parse_path, paths))
