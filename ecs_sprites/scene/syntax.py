"""Naming the likely cause of a TOML syntax error, where it is hard to see."""

import re
import unicodedata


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
