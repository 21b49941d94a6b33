"""Fill the generated parts of docs/reference from the code: python tools/write_reference.py

A page lists items in a comment, as in ``<!-- generated: Camera World.add_view keys:camera -->``. Their
entries replace whatever lies between that and the next ``<!-- end -->``.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT))

from tools.reference import Entry, commands, keys, names, table  # noqa: E402

FOLDER = ROOT / "docs" / "reference"
REGION = re.compile(r"^<!-- generated: (.*?) -->\n.*?^<!-- end -->$", re.DOTALL | re.MULTILINE)


def anchor(heading: str) -> str:
    """What GitHub and the site both call a heading in a link."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


class Reference:
    """The pages as they are on disk, and the entries that belong on each."""

    def __init__(self) -> None:
        self.pages = {page.name: page.read_text(encoding="utf-8") for page in sorted(FOLDER.glob("*.md"))}
        self.entries = {item: entry for part in (keys, names, commands) for item, entry in part.entries()}
        self.listed = [
            (item, page)
            for page, text in self.pages.items()
            for items in REGION.findall(text)
            for item in items.split()
        ]
        self.page_of = dict(self.listed)
        self.entries["names"] = self.index(list(names.PUBLIC))
        self.entries["calls"] = self.index([item for item in self.entries if item.startswith("World.")])

    def index(self, items: list[str]) -> Entry:
        """A table of links to `items`, with a row for each page."""
        rows = []
        for page, text in self.pages.items():
            links = [
                f"[`{self.entries[item].heading}`](@{item})" for item in items if self.find(item) == page
            ]
            rows += [[text.partition("\n")[0].removeprefix("# "), ", ".join(links)]] if links else []
        return Entry("", [table(("Subject", "Names"), sorted(rows, key=lambda row: row[0].lower()))])

    def find(self, item: str) -> str | None:
        """The page that shows an item."""
        follows = item in self.entries and self.entries[item].follows
        return self.page_of.get(item) or (self.find(follows) if follows else None)

    def problems(self) -> list[str]:
        """What the pages' lists lack, repeat, or name wrongly."""
        items = [item for item, _ in self.listed]
        return [
            *(f"no page lists {item}" for item in self.entries if not self.find(item)),
            *(
                f"{page} lists {item}, which is unknown"
                for item, page in self.listed
                if item not in self.entries
            ),
            *(f"{item} is listed twice" for item in self.page_of if items.count(item) > 1),
        ]

    def link(self, found: re.Match[str]) -> str:
        item = found[1]
        heading = self.entries[item].heading or item.removeprefix("command:")
        return f"]({self.find(item)}#{anchor(heading)})"

    def text_of(self, item: str, level: int = 3) -> str:
        heading, parts, _ = self.entries[item]
        followers = [each for each, entry in self.entries.items() if entry.follows == item]
        after = [self.text_of(each, 4) for each in followers if each not in self.page_of]
        return "\n\n".join(filter(None, [heading and f"{'#' * level} {heading}", *parts, *after]))

    def fill(self, region: re.Match[str]) -> str:
        text = "\n\n".join(self.text_of(item) for item in region[1].split() if item in self.entries)
        text = re.sub(r"\]\(@(\S+?)\)", self.link, text)
        return f"<!-- generated: {region[1]} -->\n{text}\n\n<!-- end -->"

    def current(self) -> dict[str, str]:
        """The pages as they should be."""
        return {page: REGION.sub(self.fill, text) for page, text in self.pages.items()}


if __name__ == "__main__":
    reference = Reference()
    for problem in reference.problems():
        print(f"docs/reference: {problem}", file=sys.stderr)
    for page, text in reference.current().items():
        if text != reference.pages[page]:
            (FOLDER / page).write_text(text, encoding="utf-8", newline="\n")
