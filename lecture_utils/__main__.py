"""`python -m lecture_utils copy DIRECTORY` creates or updates a working copy of the lessons."""

import argparse
from pathlib import Path

from .support.copies import copy_lessons


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m lecture_utils")
    commands = parser.add_subparsers(dest="command", required=True)
    command = commands.add_parser("copy", help="copy the lessons, never overwriting your changes")
    command.add_argument("directory", type=Path, help="the destination; created if it is missing")
    directory = parser.parse_args().directory.expanduser()
    try:
        copy_lessons(directory)
    except OSError as error:
        reason = "it is not a directory" if directory.is_file() else error
        parser.exit(1, f"Cannot copy the lessons into {directory}: {reason}.\n")
    print(f'\nTo begin: jupyter lab "{directory / "00_start_here.ipynb"}"')


if __name__ == "__main__":
    main()
