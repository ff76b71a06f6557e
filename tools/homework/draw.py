"""Run a set's draw cells, and save the drawn values. The course's Python runs this as a script.

It reads the cells' code as JSON, and writes {name: {"code": literal, "text": text}} to drawn.json.
"""

import json
import math
import sys
from pathlib import Path
from typing import Any

import numpy as np


def format_literal(value: Any) -> str:
    """Python source that evaluates to exactly this value."""
    match value:
        case np.ndarray() if value.size:
            return f"np.array({format_literal(value.tolist())})"
        case np.ndarray():
            return f"np.zeros({value.shape}, {value.dtype.name!r})"
        case np.generic():
            return format_literal(value.item())
        case list():
            return f"[{', '.join(map(format_literal, value))}]"
        case tuple():
            return f"({', '.join(map(format_literal, value))}{',' * (len(value) == 1)})"
        case dict():
            items = (f"{format_literal(k)}: {format_literal(v)}" for k, v in value.items())
            return f"{{{', '.join(items)}}}"
        case float() if not math.isfinite(value):
            return f"float('{value}')"
        case None | int() | float() | complex() | str():
            return repr(value)
    raise TypeError(f"A {type(value).__name__} cannot be drawn: only numbers, text and arrays can.")


def main() -> None:
    namespace: dict[str, Any] = {}
    for number, code in enumerate(json.load(sys.stdin), 1):
        exec(compile(code, f"draw cell {number}", "exec"), namespace)
    drawn = vars(namespace["drawn"]) if "drawn" in namespace else {}
    values = {name: {"code": format_literal(v), "text": str(v)} for name, v in drawn.items()}
    Path("drawn.json").write_text(json.dumps(values))


if __name__ == "__main__":
    main()
