"""Write the Binder link into README.md: `python tools/binder_link.py [repository URL]`."""

import argparse
import re
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote, urlsplit

ROOT = Path(__file__).resolve().parents[1]
START_MARKER, END_MARKER = "<!-- binder -->", "<!-- /binder -->"
FIRST_LESSON_PATH = "lab/tree/notebooks/00_start_here.ipynb"
USAGE_HINT = "Give the public address yourself: make binder ARGS=https://github.com/OWNER/NAME"


def get_remote_url() -> str:
    """The URL of `origin`, or of the only remote."""

    def run_git_remote(*arguments: str) -> str:
        command = ["git", "remote", *arguments]
        return subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.strip()

    names = run_git_remote().split()
    if "origin" not in names and len(names) != 1:
        raise ValueError(f"This checkout has no git remote called origin. {USAGE_HINT}")
    return run_git_remote("get-url", "origin" if "origin" in names else names[0])


def make_launch_url(remote: str) -> str:
    """The Binder URL that opens the first lesson. Credentials in `remote` are omitted."""
    if "://" not in remote:
        remote = "ssh://" + remote.replace(":", "/", 1)  # git@host:owner/name
    parts = urlsplit(remote)
    host, path = parts.hostname or "", parts.path.strip("/")
    if parts.scheme == "file" or not path or not re.fullmatch(r"[\w-]+(\.[\w-]+)+", host):
        raise ValueError(f"The remote is not an address that Binder could reach. {USAGE_HINT}")
    if host == "github.com":
        repository_spec = "gh/" + path.removesuffix(".git")
    elif host == "gitlab.com":
        repository_spec = "gl/" + quote(path.removesuffix(".git"), safe="")
    else:
        authority = parts.netloc.rpartition("@")[2] if parts.scheme == "https" else host
        repository_spec = "git/" + quote(f"https://{authority}/{path}", safe="")
    url_path = quote(FIRST_LESSON_PATH, safe="")
    return f"https://mybinder.org/v2/{repository_spec}/HEAD?urlpath={url_path}"


def insert_badge(readme: str, url: str) -> str:
    """The README, with the text between its two markers replaced by the badge."""
    before, _, rest = readme.partition(START_MARKER)
    _, found, after = rest.partition(END_MARKER)
    if not found:
        raise ValueError(
            f"README.md needs a line {START_MARKER} and, after it, a line {END_MARKER}."
        )
    badge = f"[![Open the course on Binder](https://mybinder.org/badge_logo.svg)]({url})"
    warning = "Binder keeps nothing: save your work with File > Download before you leave."
    return f"{before}{START_MARKER}\n{badge}\n{warning}\n{END_MARKER}{after}"


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the Binder link into README.md.")
    parser.add_argument("remote", nargs="?", help="the public repository (default: the git remote)")
    readme = ROOT / "README.md"
    try:
        url = make_launch_url(parser.parse_args().remote or get_remote_url())
        readme.write_text(insert_badge(readme.read_text("utf-8"), url), "utf-8", newline="\n")
    except (ValueError, OSError) as error:
        sys.exit(str(error))
    print(f"README.md now links to {url}")


if __name__ == "__main__":
    main()
