"""Every small change to a solution is rejected, unless it is listed as making no difference."""

import ast
from pathlib import Path

import pytest

from lecture_utils.exercises import timeout
from lecture_utils.exercises.comparison import Comparison
from lecture_utils.exercises.kinds import EXERCISES, Code

CODE = [name for name, e in EXERCISES.items() if isinstance(e, Code) and e.lesson is not None]
ORDERINGS = [ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq]
OPERATORS = {
    ast.Add: [ast.Sub, ast.Mult],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.MatMult: [ast.Mult],
    ast.Mod: [ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
}
OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any", "sum": "mean", "mean": "sum"}


def replace_fields(node, **fields):
    return type(node)(**{**dict(ast.iter_fields(node)), **fields})


def list_replacements(node):
    """The nodes that a typing mistake could put in place of this one."""
    match node:
        case ast.BinOp(op=op) | ast.AugAssign(op=op):
            yield from (replace_fields(node, op=other()) for other in OPERATORS[type(op)])
        case ast.Compare(ops=[op]):
            yield from (replace_fields(node, ops=[o()]) for o in ORDERINGS if not isinstance(op, o))
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(value=int() | float() as value):  # this covers indexes and axes
            others = {value + 1, value - 1, 2 * value, 0 * value} - {value}
            yield from (ast.parse(repr(other), mode="eval").body for other in sorted(others))
        case ast.Attribute(attr="T", value=value):
            yield value
        case ast.Attribute(attr=name) if name in OPPOSITES:
            yield replace_fields(node, attr=OPPOSITES[name])
        case ast.Name(id=name) if name in ("min", "max"):
            yield replace_fields(node, id=OPPOSITES[name])
    yield from list_fixed_entries(node)


def list_fixed_entries(node):
    """A fixed entry in place of a chosen one, or of the largest."""
    match node:
        case (
            ast.Subscript(value=array, slice=ast.Name(), ctx=ast.Load())
            | ast.Call(func=ast.Attribute(value=array, attr="max"), args=[], keywords=[])
            | ast.Call(func=ast.Name(id="min" | "max"), args=[array])
        ):
            yield from (ast.Subscript(array, ast.Constant(i), ast.Load()) for i in (0, -1))


def list_variations(node):
    """Copies of the tree with one node replaced. The parts that stay are shared."""
    yield from list_replacements(node)
    for field, value in ast.iter_fields(node):
        if isinstance(value, ast.AST):
            yield from (replace_fields(node, **{field: new}) for new in list_variations(value))
        elif isinstance(value, list):
            for i, child in enumerate(value):
                for new in list_variations(child):
                    yield replace_fields(node, **{field: [*value[:i], new, *value[i + 1 :]]})


def list_mutants(name):
    """Each mutant's source, under the line of it that differs from the solution."""
    tree = ast.parse(EXERCISES[name].get_source())
    lines = ast.unparse(tree).splitlines()
    for variation in list_variations(tree):
        source = ast.unparse(ast.fix_missing_locations(variation))
        for line, original in zip(source.splitlines(), lines):
            if line != original:
                yield line.strip(), source


def compile_mutant(source, exercise):
    defined = {}
    exec(source, dict(exercise.answer.__globals__), defined)
    return defined.popitem()[1]


def read_equivalents(name):
    """The mutated lines that are listed under `[name]`. A comment gives the reason for each."""
    paths = Path(__file__).parent.glob("*/equivalent_mutants.txt")
    text = "\n".join(path.read_text(encoding="utf-8") for path in paths)
    section = text.partition(f"[{name}]\n")[2].partition("\n\n")[0]
    return {line for line in section.splitlines() if not line.startswith("#")}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", [name for name in CODE if any(list_mutants(name))])
def test_every_mutant_is_rejected_or_listed_as_equivalent(name, monkeypatch):
    exercise = EXERCISES[name]
    cases = exercise.test_cases
    monkeypatch.setattr(timeout, "CPU_TIMEOUT", 0.1)  # Some mutants never return.
    mutants = [(line, compile_mutant(source, exercise)) for line, source in list_mutants(name)]
    survivors = {
        line
        for line, function in mutants
        if all(Comparison(exercise, function, case).passes for case in cases)
    }
    assert survivors == read_equivalents(name)
