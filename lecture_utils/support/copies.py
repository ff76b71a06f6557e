"""Working copies of the lessons. A file is updated only if the learner has changed no byte of it.

A working copy's record has lines of the form `DIGEST NAME`. A source digest says that this version
of NAME has been delivered. A byte digest says that a file with these bytes may be replaced. For a
file that is not a notebook the two are equal.
"""

import json
import os
import shutil
import subprocess
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# The notebooks are inside the package in a wheel, and beside it in a checkout.
ORIGINALS = (PACKAGE if (PACKAGE / "notebooks").is_dir() else PACKAGE.parent) / "notebooks"
RECORD = ".copied"
BACKUP_DIRECTORY = ".replaced"
# Release 904e815 recorded only source digests. These are the byte digests of its notebooks.
RELEASED_RECORD = Path(__file__).with_name("released_notebooks.txt")


def hash_bytes(content: bytes) -> str:
    return sha256(content).hexdigest()


def hash_source(content: bytes) -> str:
    """The digest of a notebook's cell sources, without outputs, or of any other file's bytes."""
    with suppress(ValueError, KeyError, TypeError):
        content = json.dumps(["".join(c["source"]) for c in json.loads(content)["cells"]]).encode()
    return hash_bytes(content)


def list_originals(directory: Path) -> list[str]:
    """The relative paths of the visible files in ORIGINALS, except a working copy inside it."""
    paths = [path for path in ORIGINALS.rglob("*") if path.is_file()]
    if directory.is_relative_to(ORIGINALS):
        paths = [path for path in paths if not path.is_relative_to(directory)]
    names = sorted(path.relative_to(ORIGINALS) for path in paths)
    hidden = (".", "__pycache__")
    return [n.as_posix() for n in names if not any(part.startswith(hidden) for part in n.parts)]


def list_uncommitted_notebooks() -> list[str]:
    """The originals that may hold a learner's answers, which `git restore` would delete."""
    if not shutil.which("git") or not (ORIGINALS.parent / ".git").exists():
        return []
    command = ["git", "diff", "--name-only", "--relative", "-z", "HEAD", "--", "*.ipynb"]
    return os.fsdecode(subprocess.run(command, cwd=ORIGINALS, capture_output=True).stdout).split(
        "\0"
    )


def read_record(path: Path) -> set[str]:
    return set(path.read_text("utf-8", "surrogateescape").splitlines()) if path.exists() else set()


def write_atomically(path: Path, content: bytes, backup_path: Path | None = None) -> None:
    """Write all of `content` or none. The previous file is moved to `backup_path`, if given."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary_path = path.with_name(f".{os.getpid()}.tmp")
    try:
        with open(temporary_path, "wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if backup_path:
            backup_path.parent.mkdir(parents=True, exist_ok=True)
            path.replace(backup_path)
        temporary_path.replace(path)
    finally:
        temporary_path.unlink(missing_ok=True)


def list_versions(path: Path) -> tuple[list[Path], Path]:
    """The paths NAME, NAME_v2, NAME_v3, ... that exist, and the first one that does not."""
    versions, candidate = [], path
    while candidate.exists(follow_symlinks=False):
        versions.append(candidate)
        candidate = path.with_stem(f"{path.stem}_v{len(versions) + 1}")
    return versions, candidate


def sync_file(directory: Path, name: str, original: bytes, record: set[str]) -> str:
    """Deliver one original to the working copy, and return a line that reports the action."""
    versions, free_path = list_versions(directory / name)
    if not versions:
        write_atomically(free_path, original)
        return f"copied  {name}"
    contents = {path: path.read_bytes() for path in versions if path.is_file()}
    is_notebook = name.endswith(".ipynb")
    # JupyterLab offers a lesson's last version, but `import` and `open` find a file's first.
    for path in versions[-1:] if is_notebook else [versions[0], versions[-1]]:
        if (content := contents.get(path)) is None:
            continue
        if content == original:
            return f"kept    {name} (already there)"
        digest = hash_bytes(content)
        is_truncated = is_notebook and original.startswith(content)
        if f"{digest} {name}" in record or is_truncated:
            write_atomically(path, original, directory / BACKUP_DIRECTORY / digest[:12] / name)
            return f"updated {path.relative_to(directory).as_posix()}"
    digest = hash_source(original)
    if f"{digest} {name}" in record or digest in map(hash_source, contents.values()):
        return f"kept    {name} (already there)"
    write_atomically(free_path, original)
    return f"kept    {name}, and put its newer version beside it as {free_path.name}"


def copy_lessons(directory: Path) -> None:
    """Add missing files, update unchanged ones, and put a new version beside each changed one."""
    directory = directory.resolve()
    directory.mkdir(parents=True, exist_ok=True)
    record, released = read_record(directory / RECORD), read_record(RELEASED_RECORD)
    uncommitted = list_uncommitted_notebooks()
    for name in list_originals(directory):
        original = (ORIGINALS / name).read_bytes()
        print(sync_file(directory, name, original, record | released))
        entries = {f"{hash_source(original)} {name}"}
        if name not in uncommitted:
            entries.add(f"{hash_bytes(original)} {name}")
        if not entries <= record:
            record |= entries
            text = "".join(f"{entry}\n" for entry in sorted(record))
            write_atomically(directory / RECORD, text.encode("utf-8", "surrogateescape"))
