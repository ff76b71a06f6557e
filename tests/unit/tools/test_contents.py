"""The README's tables of lessons follow the notebooks."""

import nbformat
from nbformat.v4 import new_markdown_cell, new_notebook

from tools.contents import update_contents

README = """| Lesson | What it teaches | Minutes |
|---|---|---|
| [01 An edited title](notebooks/01_first.ipynb) | An edited description | 99 |

More text.
"""
EXPECTED = r"""| Lesson | What it teaches | Minutes |
|---|---|---|
| [01 An edited title](notebooks/01_first.ipynb) | An edited description | 10 |
| [02 Second](notebooks/02_second.ipynb) | Is \|x\| smooth? | 10 |

More text.
"""


def test_rows_are_updated_and_added_and_descriptions_are_kept(tmp_path):
    paths = [tmp_path / f"{name}.ipynb" for name in ["01_first", "02_second", "A_appendix"]]
    for path in paths:
        prefix, title = path.stem.split("_")
        source = f"# {prefix} · {title.title()}\n\n**Is |x| smooth?**\n\n" + "word " * 1500
        nbformat.write(new_notebook(cells=[new_markdown_cell(source)]), path)
    assert update_contents(README, paths) == EXPECTED
    assert update_contents(EXPECTED, paths) == EXPECTED
