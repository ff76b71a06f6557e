import shutil
import subprocess
import sys

import pytest

from tools import binder_link
from tools.binder_link import insert_badge, make_launch_url

README = "# Course\n\n<!-- binder -->\n<!-- /binder -->\n\nThe rest · of it.\n"
OPENS = "/HEAD?urlpath=lab%2Ftree%2Fnotebooks%2F00_start_here.ipynb"


@pytest.mark.parametrize(
    ("remote", "source"),
    [
        ("https://github.com/ada/course", "gh/ada/course"),
        ("https://github.com/ada/course.git/", "gh/ada/course"),
        ("git@github.com:ada/course.git", "gh/ada/course"),
        ("ssh://git@github.com:22/ada/course.git", "gh/ada/course"),
        ("https://ada:secret@github.com/ada/course.git", "gh/ada/course"),
        ("git@gitlab.com:maths/year1/course.git", "gl/maths%2Fyear1%2Fcourse"),
        ("git@example.org:ada/c.git", "git/https%3A%2F%2Fexample.org%2Fada%2Fc.git"),
        ("https://ada:secret@example.org:8443/c", "git/https%3A%2F%2Fexample.org%3A8443%2Fc"),
    ],
)
def test_each_form_of_remote_gives_binders_address(remote, source):
    assert make_launch_url(remote) == f"https://mybinder.org/v2/{source}{OPENS}"


@pytest.mark.parametrize(
    "remote",
    ["/srv/c.git", "../c", "c.git", "file:///srv/c", r"C:\c", "work:ada/c", "https://github.com"],
)
def test_a_remote_that_is_not_public_is_refused(remote):
    with pytest.raises(ValueError, match="not an address"):
        make_launch_url(remote)


def test_a_new_link_replaces_the_old_and_nothing_else():
    twice = insert_badge(insert_badge(README, "old-address"), "new-address")
    assert twice == insert_badge(README, "new-address")
    assert twice.startswith("# Course\n\n") and twice.endswith("\n\nThe rest · of it.\n")
    assert "(new-address)" in twice and "Download" in twice


@pytest.mark.parametrize("readme", ["", "<!-- binder -->", "<!-- /binder -->\n<!-- binder -->"])
def test_missing_markers_are_named(readme):
    with pytest.raises(ValueError, match="<!-- /binder -->"):
        insert_badge(readme, "address")


@pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
def test_the_command_follows_the_git_remote(tmp_path):
    (tmp_path / "tools").mkdir()
    command = [sys.executable, shutil.copy(binder_link.__file__, tmp_path / "tools")]
    readme = tmp_path / "README.md"
    readme.write_text(README, "utf-8")
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)

    refusal = subprocess.run(command, capture_output=True, text=True)
    assert refusal.returncode == 1 and "no git remote" in refusal.stderr
    assert readme.read_text("utf-8") == README

    add = ["git", "remote", "add", "origin", "git@example.org:ada/course.git"]
    subprocess.run(add, cwd=tmp_path, check=True)
    subprocess.run(command, check=True)
    assert f"example.org%2Fada%2Fcourse.git{OPENS})" in readme.read_text("utf-8")
