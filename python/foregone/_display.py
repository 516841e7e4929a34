"""Tables for Jupyter and pandas."""

from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from html import escape
from typing import TYPE_CHECKING, Any, TypeVar

from ._numbers import spell

if TYPE_CHECKING:
    import pandas

T = TypeVar("T")
_MAX_ROWS = 100


def data_frame(rows: Iterable[dict[str, Any]]) -> "pandas.DataFrame":
    import pandas

    return pandas.DataFrame(list(rows))


def html_table(items: Sequence[T], row: Callable[[T], dict[str, Any]], bars: str | None = None) -> str:
    """The first rows of a table, with a bar beside each positive number in the column `bars`."""
    rows = [row(item) for item in items[:_MAX_ROWS]]
    names = list(dict.fromkeys(name for cells in rows for name in cells))
    values = [cells.get(bars) if bars else None for cells in rows]
    sizes = [max(Fraction(value), Fraction()) if isinstance(value, int | Fraction | Decimal) else 0 for value in values]
    longest = max(sizes, default=0)
    lines = ["".join(f"<th>{escape(name)}</th>" for name in names)]
    for cells, size in zip(rows, sizes, strict=True):
        line = "".join(f"<td>{escape(spell(cells.get(name, '')))}</td>" for name in names)
        bar = f'<div style="width:{round(200 * size / longest)}px;height:1em;background:#0072b2"></div>' if size else ""
        lines.append(line + (f"<td>{bar}</td>" if longest else ""))
    more = f"<p>and {len(items) - len(rows):,} more rows</p>" if len(items) > len(rows) else ""
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>{more}" if rows else ""
