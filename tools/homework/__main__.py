"""Release and grade homework: `python -m tools.homework --help`. See docs/homework.md."""

import argparse
import logging
import os
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from nbgrader.api import Gradebook

from tools.homework.grading import grade_set
from tools.homework.marking_page import serve_marking_page
from tools.homework.release import build_master, release_set
from tools.homework.running import DEFAULT_TIMEOUT, WORKER_COUNT
from tools.homework.term import HomeworkError, ProblemSet, read_seed


def release_sets(names: list[str], trial_seeds: list[int] | None, supersede: bool) -> bool:
    """Release the sets, or only validate them under trial seeds. One's error stops no other."""
    names = names or sorted(path.stem for path in Path("homework").glob("*.ipynb"))
    sets = [ProblemSet(name, seed) for name in names for seed in trial_seeds or [read_seed()]]
    succeeded = True
    with ThreadPoolExecutor(WORKER_COUNT) as executor:
        futures = [executor.submit(build_master, problem_set) for problem_set in sets]
    for problem_set, future in zip(sets, futures):  # only now, as nbgrader changes the directory
        heading = f"{problem_set.name}, seed {problem_set.seed}"
        try:
            master = future.result()
            result = "sound" if trial_seeds else release_set(problem_set, master, supersede)
            print(f"{heading}: {result}")
        except HomeworkError as error:
            print(f"{heading}, is refused: {error}", file=sys.stderr)
            succeeded = False
    return succeeded


def find_released_sets(seed: int, names: list[str]) -> list[ProblemSet]:
    released = sorted(path.name for path in Path("marking", str(seed)).glob("source/*/"))
    if not released or set(names) - set(released):
        missing = ", ".join(sorted(set(names) - set(released))) or "any set"
        raise HomeworkError(f"`make homework` has not written {missing} with the seed {seed}.")
    return [ProblemSet(name, seed) for name in names or released]


def grade_sets(sets: list[ProblemSet], timeout: int, again: bool) -> None:
    if timeout < 1:
        raise HomeworkError(f"--seconds should be 1 or more, and is {timeout}.")
    with Gradebook(sets[0].database_url) as gradebook:
        if not sum(grade_set(problem_set, gradebook, timeout, again) for problem_set in sets):
            paths = ", ".join(str(problem_set.get_path("submissions")) for problem_set in sets)
            raise HomeworkError(f"There is nothing to mark. Put the submissions in {paths}.")


def create_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m tools.homework")
    commands = parser.add_subparsers(dest="command", required=True)
    release = commands.add_parser("release", help="write the students' versions")
    grade = commands.add_parser("grade", help="mark the submissions")
    mark = commands.add_parser("mark", help="open the page for marking by hand")
    for command in (release, grade):
        command.add_argument("sets", nargs="*", help="by default, all")
    for command in (grade, mark):
        command.add_argument("--seed", type=int, help="an earlier term's")
    release.add_argument("--try", dest="seeds", type=int, nargs="+", help="seeds; write nothing")
    release.add_argument("--supersede", action="store_true", help="a version that nobody has")
    grade.add_argument("--seconds", type=int, default=DEFAULT_TIMEOUT, help="each cell's timeout")
    grade.add_argument("--again", action="store_true", help="run unchanged work too")
    return parser


def main() -> bool:
    arguments, jupyter_options = create_parser().parse_known_args()
    if arguments.command != "mark":
        create_parser().parse_args()  # rejects an unknown option
    if arguments.command == "release":
        return release_sets(arguments.sets, arguments.seeds, arguments.supersede)
    seed = read_seed() if arguments.seed is None else arguments.seed
    sets = find_released_sets(seed, getattr(arguments, "sets", []))
    if arguments.command == "grade":
        grade_sets(sets, arguments.seconds, arguments.again)
    else:
        serve_marking_page(sets[0].term_directory, jupyter_options)
    return True


if __name__ == "__main__":
    logging.getLogger("traitlets").addHandler(logging.StreamHandler())
    logging.getLogger("traitlets").setLevel(logging.ERROR)
    warnings.filterwarnings("ignore", module="nbgrader")  # SQLAlchemy's, about nbgrader's queries
    os.environ["PATH"] += os.pathsep + os.path.dirname(sys.executable)  # nbgrader runs alembic
    try:
        sys.exit(not main())
    except HomeworkError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit("Stopped. What was finished is kept.")
