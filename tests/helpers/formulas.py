r"""Read the formulas and numbers of a Markdown cell, without the English around them.

A cell is reduced to a sequence of items, each between dollar signs: its formulas, the numbers in
its prose, its code spans, and part labels such as (a). Words, lone symbols such as $x$, spacing
and the punctuation after a formula are dropped. So this cell

    Take $f(x) = x^2$. Then $$f'(x) = 2x ,$$ and the minimiser of $f$ is 0.

becomes `$f(x)=x^2$ $f'(x)=2x$ $0$`. A template matches its first occurrence in that sequence.
In a template, `@` captures an expression and `...` skips any text. A number with no name is found
by its neighbour: `$f'(x) = ... $@$` captures the 0.

`python -m tests.helpers.formulas 04` prints the id and sequence of a lesson's Markdown cells.
"""

import copy
import re
import sys

import matplotlib.pyplot as plt
import sympy as sp
from sympy.parsing.sympy_parser import (
    implicit_multiplication,
    parse_expr,
    rationalize,
    standard_transformations,
)

from tests.helpers.lessons import get_cell, get_cells

SPACING = r"\\\\\s*&|\\[,;]|\\q?quad|\\big|\\mathbf|&(?==)|\s"
ITEM = re.compile(
    r"""
    ```.*?``` | </?[a-z][^<>$]*> | \]\([^)]*\)  # Skipped: code blocks, HTML tags, link targets.
    | \$\$(?P<display>.+?)\$\$ | \$(?P<inline>.+?)\$
    | (?P<code>`[^`]+`)
    | (?<!\w)(?P<label>\([a-h]\))
    | (?<=\|)(?P<table_entry>[^|$`A-Za-z\n]*\d[^|$`A-Za-z\n]*)(?=\|)
    | (?<![\w.])(?P<number>[−-]?\d+(?:,\d{3})*(?:[./]\d+)?%?)
    """,
    re.DOTALL | re.VERBOSE,
)
# Prose inside a formula. Names stay: x_\text{new}, \text{vote}_i, \text{mean}(x).
EMBEDDED_PROSE = r"(?<!_)(?<!_\{)\\text\{[^{}]*\}(?![(_])"
FINAL_PUNCTUATION = r"[.,;:]+(?=$|\\end)"
LONE_SYMBOL = r"\{?(\\[A-Za-z]+|[A-Za-z])\}?"
# From TeX to Python, in order. Every variable is one letter, with or without an index.
TEX_REWRITES = [
    (r"\\tfrac(\d)(\d)", r"(\1/\2)"),
    (r"\\t?frac\{([^{}]*)\}\{((?:[^{}]|\{[^{}]*\})*)\}", r"((\1)/(\2))"),
    (r"\\sqrt(\d|\{[^{}]*\})", r"(\1)^(1/2)"),
    (r"\\cdot", "*"),
    (r"\\alpha", "a"),
    (r"\\delta", "d"),
    (r"\\lambda", "l"),
    (r"([A-Za-z])(?:_(\w)|_\{(\d+)\})?", r" \1\2\3 "),
    (r"\(([^()]*,[^()]*)\)", r"Matrix([\1])"),
    (r"\^", "**"),
    (r"\{", "("),
    (r"\}", ")"),
]
TRANSFORMATIONS = (*standard_transformations, implicit_multiplication, rationalize)


def parse_tex(tex):
    """Return a number or formula as an expression, and a list, vector or matrix as a Matrix."""
    if matrix := re.fullmatch(r"\\begin\{pmatrix\}(.*)\\end\{pmatrix\}", tex):
        return sp.Matrix([[*map(parse_tex, row.split("&"))] for row in matrix[1].split("\\\\")])
    for pattern, replacement in TEX_REWRITES:
        tex = re.sub(pattern, replacement, tex)
    names = {name: sp.Symbol(name) for name in re.findall(r"\b[A-Za-z][\dk]*\b", tex)} | {"e": sp.E}
    parsed = parse_expr(tex, names, TRANSFORMATIONS)
    return sp.Matrix(parsed) if isinstance(parsed, tuple) else parsed


def are_equal(a, b):
    difference = sp.Matrix([a]) - sp.Matrix([b])
    return all(sp.expand(entry) == 0 or sp.simplify(entry) == 0 for entry in difference)


def round_exact(value, decimals):
    """Round to a Rational, which compares exactly with a parsed decimal."""
    return sp.Rational(f"{float(value):.{decimals}f}")


def normalize(tex):
    return re.sub(SPACING, "", tex).replace("−", "-")


def extract_items(source):
    """Yield the formulas, numbers, code spans and part labels of Markdown source, in order."""
    for match in ITEM.finditer(source):
        if match.lastgroup:
            for formula in re.split(EMBEDDED_PROSE, match[match.lastgroup]):
                item = re.sub(FINAL_PUNCTUATION, "", normalize(formula))
                if item and not re.fullmatch(LONE_SYMBOL, item):
                    yield item


def compile_template(template):
    pattern = re.escape(normalize(template)).replace(r"\.\.\.", ".*?").replace("@", "([^$]+?)")
    # A template that ends in 0.2 must not match 0.25.
    return re.compile(pattern + (r"(?!\.?\d)" if pattern[-1].isdigit() else ""))


class Formulas:
    """The items of the Markdown cell with this id."""

    def __init__(self, lesson, cell_id):
        self.location = f"lesson {lesson}, cell {cell_id}"
        self.load(get_cell(lesson, cell_id).source)

    def load(self, source):
        self.source = source
        self.text = "".join(f"${item}$" for item in extract_items(source))

    def get_row(self, index):
        """Return the items of one row of the cell's tables. The first header row has index 0."""
        rows = re.findall(r"^\|(?![-:| ]+$).*", self.source, re.MULTILINE)
        row = copy.copy(self)
        row.load(rows[index])
        return row

    def has_row(self, *entries):
        """Whether a table has exactly this row. It sees words, for verdicts such as yes and no."""
        return normalize("|".join(["", *entries, ""])) in normalize(self.source)

    def substitute(self, pattern, replacement):
        """Rewrite notation that `parse_tex` cannot read, by a regular expression."""
        self.text = re.sub(pattern, replacement, self.text)
        return self

    def rename(self, old, new):
        return self.substitute(re.escape(old), new)

    def find(self, template):
        match = compile_template(template).search(self.text)
        assert match, f"{self.location} has no match for {template} in {self.text}"
        return match

    def read(self, template):
        """Return the expression at each @. All sides of a chain `a = b = c` must be equal."""
        match = self.find(template)
        chains = [[parse_tex(side) for side in group.split("=")] for group in match.groups()]
        for first, *others in chains:
            assert all(are_equal(first, side) for side in others), f"{self.location}: {match[0]}"
        return [chain[0] for chain in chains]

    def assert_equal(self, template, *expected_values):
        for stated, expected in zip(self.read(template), expected_values, strict=True):
            expected = sp.Matrix(expected) if isinstance(expected, list) else expected
            assert are_equal(stated, expected), f"{self.location}: {stated} != {expected}"

    def assert_contains(self, *templates):
        """Match literally: for formatted numbers, and notation that `parse_tex` cannot read."""
        for template in templates:
            self.find(template)


def get_code_blocks(lesson, cell_id):
    return re.findall(r"```\w+\n(.*?)```", get_cell(lesson, cell_id).source, re.DOTALL)


def run_plot_solution(lesson, cell_id, **variables):
    """Run the code block that solves a plotting task, and return the axes that it draws."""
    (code,) = [block for block in get_code_blocks(lesson, cell_id) if "plt.show()" in block]
    figure = plt.figure()
    exec(code.replace("plt.show()", ""), {"plt": plt, **variables})
    plt.close(figure)
    return figure.axes[0]


if __name__ == "__main__":
    lesson = int(sys.argv[1]) if sys.argv[1].isdigit() else sys.argv[1]
    for cell in get_cells(lesson):
        if cell.cell_type == "markdown":
            items = " ".join(f"${item}$" for item in extract_items(cell.source))
            print(cell.id, cell.source.partition("\n")[0][:60], f"\n    {items}")
