"""What `tomllib` does not tell: the line of a key, and the likely cause of a syntax error."""

import re
import tomllib
import unicodedata

from ecs_sprites.errors import KeyPath

_ONE_LINE_STRING = r""" "(?:[^"\\\n]++|\\.)*+" | '[^'\n]*+' """
_BLANK = re.compile(r"(?:[\s,]++|#[^\n]*+)*+")
_KEY_PART = re.compile(rf"[ \t]*+ ([\w-]++ | {_ONE_LINE_STRING}) [ \t]*+ (.)", re.VERBOSE)
_SCALAR = re.compile(
    r'"""(?:[^"\\]++|\\.|"(?!""))*+"{3,5}' + r"|'''.*?'{3,5}" + rf"|{_ONE_LINE_STRING}|[^,\]}}\n\#]++",
    re.VERBOSE | re.DOTALL,
)


class KeyLines:
    """The line of every key, table and list item of valid TOML `text`, found in one pass."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._at = self._counted_to = 0
        self._line = 1
        self._lines: dict[KeyPath, int] = {}
        self._last_index: dict[KeyPath, int] = {}
        table: KeyPath = ()
        while mark := self._next_mark():
            if mark == "[":
                table = self._header()
            else:
                self._pair(table)

    def line_of(self, key: KeyPath) -> int:
        """The line, from 1, on which `key` starts; or else the nearest table or list that would hold it."""
        while key and key not in self._lines:
            key = key[:-1]
        return self._lines.get(key, 1)

    def _next_mark(self) -> str:
        """Skip blanks, commas and comments, and return the next character."""
        self._take(_BLANK)
        self._line += self._text.count("\n", self._counted_to, self._at)
        self._counted_to = self._at
        return self._text[self._at : self._at + 1]

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str]:
        found = pattern.match(self._text, self._at)
        assert found is not None, "the text has been parsed before"
        self._at = found.end()
        return found

    def _dotted_key(self) -> list[str]:
        """Read the names of a key, and the character that ends it."""
        names, after = [], "."
        while after == ".":
            name, after = self._take(_KEY_PART).groups()
            names.append(tomllib.loads(f"name = {name}")["name"] if name[0] in "\"'" else name)
        return names

    def _header(self) -> KeyPath:
        is_list = self._text.startswith("[[", self._at)
        self._at += 1 + is_list
        names = self._dotted_key()
        self._at += is_list
        path: KeyPath = ()
        for depth, name in enumerate(names, 1):
            path = (*path, name)
            self._lines.setdefault(path, self._line)
            if is_list and depth == len(names):
                self._last_index[path] = self._last_index.get(path, -1) + 1
            if path in self._last_index:
                path = (*path, self._last_index[path])
        self._lines[path] = self._line
        return path

    def _pair(self, path: KeyPath) -> None:
        for name in self._dotted_key():
            path = (*path, name)
            self._lines.setdefault(path, self._line)
        self._value(path)

    def _value(self, path: KeyPath) -> None:
        opening = self._next_mark()
        if opening not in "[{":
            self._take(_SCALAR)
            return
        self._at += 1
        index = 0
        while self._next_mark() not in "]}":
            if opening == "{":
                self._pair(path)
            else:
                self._lines[(*path, index)] = self._line
                self._value((*path, index))
                index += 1
        self._at += 1


def syntax_hint(text: str, line: int, message: str) -> str:
    """An ending for `message`, which is about `line` of `text`; empty if nothing stands out."""
    written = "".join(text.split("\n", line)[line - 1 : line])
    column = re.search(r"\(column (\d+)\)", message)
    character = written[int(column[1]) - 1 : int(column[1])] if column else ""
    if written.lstrip().startswith("```"):
        return "; remove the Markdown fence"
    if written.startswith(("<<<<<<<", "=======", ">>>>>>>")):
        return "; resolve the merge conflict"
    if "\\" in written and re.search("escape|hex", message, re.IGNORECASE):
        return "; write paths with /, or in 'single quotes'"
    if not character.isascii():
        name = unicodedata.name(character, "character").lower()
        return f"; retype the {name} (U+{ord(character):04X}) in plain ASCII"
    if re.match(r"(True|False)\b", written[int(column[1]) - 1 :] if column else ""):
        return "; write true and false in lower case"
    if "Invalid value" in message and (character.isalpha() or character == "#"):
        return '; text needs "quotes"'
    return ""
