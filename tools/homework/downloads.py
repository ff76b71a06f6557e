"""The files in a directory of submissions, zipped or not."""

import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

MAX_FILE_SIZE = 200 * 2**20  # bytes. A notebook full of photographs is a tenth of this.
MAX_ZIP_DEPTH = 3  # a student's zip, in a platform's zip, in the instructor's
IGNORED_NAMES = {"__MACOSX", "Thumbs.db", "desktop.ini", "__pycache__"}


@dataclass(frozen=True)
class File:
    path: PurePosixPath  # from the top of the directory, with each zip as a directory
    content: bytes = b""
    error: str = ""  # why it has no content


def normalize_path(name: str) -> PurePosixPath:
    """The same path whichever system wrote it."""
    name = name.encode("utf-8", "replace").decode().replace("\\", "/").lstrip("/")
    return PurePosixPath(unicodedata.normalize("NFC", name))


def is_ignored(path: PurePosixPath) -> bool:
    """Hidden files, which include checkpoints, and operating systems' metadata."""
    return any(part in IGNORED_NAMES or re.match(r"\.(?!\.$)", part) for part in path.parts)


def open_zip(content: bytes) -> zipfile.ZipFile:
    try:  # macOS writes UTF-8 names without saying so
        return zipfile.ZipFile(io.BytesIO(content), metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(io.BytesIO(content))


def extract_files(
    path: PurePosixPath, size: int, read: Callable[[], bytes], depth: int
) -> Iterator[File]:
    if is_ignored(path):
        return
    is_zip = path.suffix.lower() == ".zip" and depth < MAX_ZIP_DEPTH
    if size > MAX_FILE_SIZE and (depth or not is_zip):  # a download may be larger
        yield File(path, error=f"is larger than {MAX_FILE_SIZE >> 20} MB")
        return
    try:
        content = read()
        archive = open_zip(content) if is_zip else None
    except Exception as error:  # each kind of compression has errors of its own
        yield File(path, error=f"cannot be opened ({error})")
        return
    if archive is None:
        yield File(path, content)
        return
    files: list[File] = []
    for member in (member for member in archive.infolist() if not member.is_dir()):
        member_path, read = path / normalize_path(member.filename), partial(archive.read, member)
        files += extract_files(member_path, member.file_size, read, depth + 1)
    yield from files or [File(path, error="holds no files")]


def read_files(directory: Path) -> Iterator[File]:
    for path in sorted(directory.rglob("*")):
        if path.is_symlink() or not path.is_dir():  # a symlink is reported, not followed
            name = normalize_path(path.relative_to(directory).as_posix())
            yield from extract_files(name, path.lstat().st_size, path.read_bytes, depth=0)
