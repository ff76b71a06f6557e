"""A platform's exported gradebook: match submissions to its rows, and fill one of its columns."""

import csv
import io
import re
import unicodedata
from collections import Counter
from typing import Any, NamedTuple

import charset_normalizer

from tools.homework.downloads import File
from tools.homework.students import NAME_PATTERNS, Origin, Student
from tools.homework.term import HomeworkError

# For each platform: the header that identifies its export, its id columns in order of preference,
# and the pattern of a grade column's header. All headers are compared in lower case.
FORMATS = {
    "Canvas": ("section", ["id", "sis login id", "sis user id"], r"(?P<title>.+) \(\d+\)"),
    "Moodle": ("identifier", ["identifier", "email address", "id number"], r"(?P<title>grade)"),
    "Brightspace": (
        "end-of-line indicator",
        ["username", "orgdefinedid", "email"],
        r"(?P<title>.+) points grade( <numeric maxpoints:(?P<max>[\d.,]+).*>)?",
    ),
    "Blackboard": (
        "username",
        ["username", "student id"],
        r"(?P<title>.+) \[total pts: (?P<max>[\d.,]+)( score)?\] *\|\d+",
    ),
}
NAME_HEADERS = ["student", "full name", "first name", "firstname", "last name", "lastname"]
POINTS_ROW = ["points", "possible"]  # the label of the row in which Canvas has the maxima
TABLE_SUFFIXES = {".csv", ".tsv", ".xls", ".xlsx"}
# Where a spreadsheet would begin a formula. Some take a semicolon for the end of a field.
FORMULA_PATTERN = re.compile(r"(^|;)(?=[\s\"]*[=+\-@])")


def escape_formula(text: str) -> str:
    return FORMULA_PATTERN.sub(r"\1'", "".join(c if c.isprintable() else " " for c in text))


def split_words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", unicodedata.normalize("NFC", text).casefold())


class Member(NamedTuple):
    student: Student
    ids: set[str]
    group: str
    row: list[str]


class Roster:
    def __init__(self, file: File, set_name: str) -> None:
        self.path, self.set_name = file.path, set_name
        encodings = ["utf_8", "utf_16", "cp1252"]  # the platforms', and Excel's
        decoded = charset_normalizer.from_bytes(file.content, cp_isolation=encodings).best()
        self.encoding = "utf-8"  # Blackboard's tab-separated file is UTF-16, and stays so.
        if decoded and decoded.bom:
            self.encoding = "utf-16" if decoded.encoding == "utf_16" else "utf-8-sig"
        self.parse_table(str(decoded or ""))
        self.late_students: set[Student] = set()
        self.members = [m for row in self.rows[1:] if (m := self.parse_member(row))]
        counts = Counter(member.student.id.casefold() for member in self.members)
        if repeated := [student_id for student_id, count in counts.items() if count > 1]:
            raise HomeworkError(f"{self.path} has several rows with the id {repeated[0]!r}.")
        self.select_column()

    def parse_table(self, text: str) -> None:
        """Use the delimiter with which some row is a platform's header, and start at that row."""
        csv.field_size_limit(max(len(text), csv.field_size_limit()))  # Moodle's online text
        for self.delimiter in ",;\t":
            rows = list(csv.reader(io.StringIO(text, newline=""), delimiter=self.delimiter))
            for index, row in enumerate(rows):
                self.headers = [" ".join(header.lower().split()) for header in row]
                for self.platform, (marker, id_headers, _) in FORMATS.items():
                    if marker in self.headers and set(id_headers[:2]) & set(self.headers):
                        self.rows = [row for row in rows[index:] if "".join(row).strip()]
                        return
        raise HomeworkError(
            f"{self.path} has no header row of {', '.join(FORMATS)}. Export the gradebook again, "
            "as CSV and in English. If this file is not a gradebook, move it elsewhere."
        )

    def get_values(self, row: list[str], *headers: str) -> list[str]:
        values = dict(zip(self.headers, row))
        return [value for header in headers if (value := values.get(header, "").strip())]

    def parse_member(self, row: list[str]) -> Member | None:
        if "".join(row[len(self.headers) :]).strip():
            raise HomeworkError(f"{self.path}: the row {row[:3]} has more fields than the header.")
        row += [""] * (len(self.headers) - len(row))
        ids = self.get_values(row, *FORMATS[self.platform][1])
        if not (ids := [re.sub(r"^#|^Participant\s|\.0$", "", student_id) for student_id in ids]):
            return None  # Canvas's rows for the points possible and the posting policy
        student = Student(" ".join(self.get_values(row, *NAME_HEADERS)), ids[0])
        if " late" in "".join(self.get_values(row, "status")):
            self.late_students.add(student)
        group = "".join(self.get_values(row, "group"))
        return Member(student, set(map(str.casefold, ids)), group, row)

    def select_column(self) -> None:
        """The column that the file is named after; or else the set; or else the only one."""
        matches = [re.fullmatch(FORMATS[self.platform][2], header) for header in self.headers]
        columns = {index: match for index, match in enumerate(matches) if match}
        titles = {index: "".join(split_words(match["title"])) for index, match in columns.items()}
        stem, set_name = ("".join(split_words(name)) for name in (self.path.stem, self.set_name))
        indices = [i for i in columns if titles[i] == stem]
        indices = indices or [i for i in columns if re.search(rf"{set_name}(?!\d)", titles[i])]
        if len(indices := indices or list(columns)) != 1:
            raise HomeworkError(
                f"{self.path} has the columns of points {[m['title'] for m in columns.values()]}. "
                f"Rename the file after the one for {self.set_name}, as in 'Homework 1.csv'."
            )
        self.column, self.title = indices[0], self.rows[0][indices[0]]
        maxima = [columns[self.column].groupdict().get("max")]
        maxima += [r[self.column] for r in self.rows if POINTS_ROW in map(split_words, r)]
        maxima += [value for m in self.members for value in self.get_values(m.row, "maximum grade")]
        self.max_text = next(filter(None, maxima), "").strip()
        if not re.fullmatch(r"[1-9]\d*([.,]\d\d?(0{2,})?)?", self.max_text):  # 1,000 is ambiguous
            cause = f"{self.title!r} needs its points possible, and has {self.max_text!r}"
            raise HomeworkError(f"{self.path}: {cause}. Export the gradebook again, in English.")

    def identify(self, origin: Origin) -> tuple[Student, list[Student]]:
        """Whose a file is, and who gets its mark: a group's members, one student, or nobody."""
        name, members = origin.student.name or origin.student.id, self.members
        labels = {re.sub(rf"(?i){self.set_name}", "", p).strip(" _-") for p in name.split("/")}
        words = [words for label in labels if (words := split_words(label))]
        found = [m for m in members if "".join(split_words(m.group)) in map("".join, words)]
        if not found and origin.platform in (None, "Brightspace"):  # whose export has other ids
            found = [m for m in members if m.ids.intersection(map(str.casefold, labels))]
            names = list(map(sorted, words))
            found = found or [m for m in members if sorted(split_words(m.student.name)) in names]
            found = found if len(found) == 1 else []
        elif not found and origin.platform == self.platform:
            if origin.platform == "Moodle":  # where a group's id can equal a participant's
                members = [m for m in members if name.startswith(m.group)]
            ids = map(str.casefold, [origin.student.id, *origin.other_ids])
            found = [m for i in ids for m in members if m.student.id.casefold() == i][:1]
        students = [member.student for member in found]
        return students[0] if len(students) == 1 else origin.student, students

    def format_upload(self, fractions: dict[Student, float]) -> str:
        """The same table, with these students' fractions of the column's maximum filled in."""
        for member in self.members:
            if member.student in fractions and member.row[self.column].strip().upper() != "EX":
                score = fractions[member.student] * float(self.max_text.replace(",", "."))
                text = f"{round(score, 2):g}"
                member.row[self.column] = text.replace(".", ",") if "," in self.max_text else text
            for index, header in enumerate(self.headers):  # students' text, which no import reads
                if header in [*NAME_HEADERS, "group", "online text"]:
                    member.row[index] = escape_formula(member.row[index])
        # Only Moodle has a column of groups. Any other platform would import it as a grade item.
        omitted = "group" if self.platform != "Moodle" else None
        table = io.StringIO()
        quoting: Any = csv.QUOTE_ALL if self.platform == "Blackboard" else csv.QUOTE_MINIMAL
        csv.writer(table, delimiter=self.delimiter, quoting=quoting).writerows(
            [value for header, value in zip(self.headers, row) if header != omitted]
            for row in self.rows
        )
        return table.getvalue()


def read_roster(files: list[File], set_name: str) -> tuple[Roster | None, list[File]]:
    """The roster, which is a table beside the download that no platform named, and the rest."""
    tables = [
        file
        for file in files
        if len(file.path.parts) == 1 and file.path.suffix.lower() in TABLE_SUFFIXES
        if not any(re.match(pattern, file.path.name) for pattern in NAME_PATTERNS.values())
        or file.path.name.startswith(("gc_", "gradebook_"))
    ]
    if len(tables) > 1:
        raise HomeworkError(f"Keep only one gradebook: {', '.join(str(f.path) for f in tables)}.")
    roster = Roster(tables[0], set_name) if tables else None
    return roster, [file for file in files if file not in tables]
