import random
import tomllib

import pytest

from ecs_sprites.scene.locating import KeyLines

TRICKY = '''\
# [not.a.table] = "x"
title = "a # b = [c" # comment ]
"quoted.key" . 'other' = 1
"esc\\u0061ped" = """
[fake]
x = \\""" still inside ""\\"
""""
literal = \'\'\'
[[fake]] \'\'
\'\'\'
when = 1979-05-27 07:32:00
[ table . "sub" ]
list = [ # [
  1,
  [2,
   3], { a = [
     4], b.c = "}" },
]
empty = []
"" = {}
[[items]]
[[items.parts]]
[[items]]
x = 'C:\\'
[[items.parts]]
[[items.parts]]
y = 1
[items.more]
z = 2'''


@pytest.mark.parametrize(
    ("key", "line"),
    [
        (("title",), 2),
        (("quoted.key", "other"), 3),
        (("escaped",), 4),
        (("literal",), 8),
        (("when",), 11),
        (("table", "sub"), 12),
        (("table", "sub", "list", 0), 14),
        (("table", "sub", "list", 1, 1), 16),
        (("table", "sub", "list", 2, "a", 0), 17),
        (("table", "sub", "list", 2, "b", "c"), 17),
        (("table", "sub", ""), 20),
        (("items", 0, "parts", 0), 22),
        (("items", 1, "x"), 24),
        (("items", 1, "parts", 1, "y"), 27),
        (("items", 1, "more", "z"), 29),
        (("items", 1, "absent", 3), 23),
        (("fake",), 1),
    ],
)
def test_lines_are_found_past_strings_comments_and_nesting(key, line):
    tomllib.loads(TRICKY)
    assert KeyLines(TRICKY).line_of(key) == line


def leaves(value, key=()):
    if isinstance(value, dict | list):
        for part, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*key, part))
    else:
        yield key, value


@pytest.mark.parametrize("seed", range(20))
def test_each_number_of_a_random_document_is_found_on_its_line(seed):
    rng = random.Random(seed)

    def value(depth):
        kind = rng.choice(["number", "number", "text", "list", "table"][: 5 if depth < 4 else 3])
        if kind == "list":
            gaps = ["", " ", "\n", " # ], {\n\n"]
            return (
                "[" + "".join(f"{rng.choice(gaps)}{value(depth + 1)}," for _ in range(rng.randrange(4))) + "]"
            )
        if kind == "table":
            return "{" + ", ".join(pair(n, depth + 1) for n in range(rng.randrange(3))) + "}"
        return "@" if kind == "number" else rng.choice(['"]"', "'#'", '"""\n"a"\n"""', "'''\n'''", '""'])

    def pair(number, depth):
        return rng.choice(["k{}", '"k {}"', "'k.{}'", "k{}.x"]).format(number) + f" = {value(depth)}"

    headers = [rng.choice(["[[list]]", f"[t{n}]", f"[u.t{n}]"]) for n in range(8)]
    text = "\n".join(header + "".join(f"\n{pair(n, 0)}" for n in range(3)) for header in headers)
    text = "\n".join(line.replace("@", str(number)) for number, line in enumerate(text.split("\n"), 1))
    numbers = [(key, leaf) for key, leaf in leaves(tomllib.loads(text)) if isinstance(leaf, int)]
    lines = KeyLines(text)
    assert numbers and [(key, lines.line_of(key)) for key, _ in numbers] == numbers
