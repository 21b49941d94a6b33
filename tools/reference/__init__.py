"""The entries of the reference, by item. In an entry's text, `](@item)` is a link to another entry."""

import inspect
import re
from collections.abc import Iterable
from typing import NamedTuple


class Entry(NamedTuple):
    """A heading and its paragraphs. Unless a page lists it, it comes after the entry that it `follows`."""

    heading: str
    parts: list[str]
    follows: str = ""


def prose(doc: str | None) -> str:
    """A docstring as Markdown. Brackets and angles outside code would be read as links and tags."""
    parts = re.split(r"(`[^`]*`)", inspect.cleandoc(doc or "").replace("``", "`"))
    parts[::2] = [re.sub(r"([\[\]*])", r"\\\1", part).replace("<", "&lt;") for part in parts[::2]]
    return "".join(parts)


def table(head: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    """A table without its empty columns; nothing, if it has no rows."""
    columns = [column for column in zip(head, *rows, strict=True) if any(column[1:])]
    lines = zip(*([title, "---", *cells] for title, *cells in columns), strict=True)
    return "\n".join(
        f"| {' | '.join(' '.join(cell.replace('|', 'or').split()) for cell in line)} |" for line in lines
    )


def listed(names: Iterable[str]) -> str:
    """Names as code, in a sentence: `a`, `b` and `c`."""
    *first, last = (f"`{name}`" for name in names)
    return f"{', '.join(first)} and {last}" if first else last
