"""The manual's examples run, its links lead somewhere, and its reference is whole."""

import importlib.util
import json
import re

import pytest

from ecs_sprites import cli
from tests.window import screen  # noqa: F401
from tools import write_reference
from tools.reference.names import instance_of
from tools.run_examples import BLOCK, DOCS, PAGES, ROOT, examples, run_page

REFERENCE = "".join(page.read_text(encoding="utf-8") for page in DOCS.glob("reference/*.md"))


def name_of(page):
    return page.relative_to(ROOT).as_posix().removeprefix("docs/")


@pytest.mark.parametrize(
    "page", [page for page in PAGES if {"python", "toml", "then"} & dict(examples(page)).keys()], ids=name_of
)
def test_examples_run_and_draw_the_pictures(page, tmp_path):
    run_page(page, tmp_path)
    shown = set(re.findall(r"pictures/([\w-]+\.png)", page.read_text(encoding="utf-8")))
    assert page.parent == ROOT or shown <= {path.name for path in (tmp_path / "pictures").iterdir()}


@pytest.mark.parametrize("page", sorted(DOCS.glob("guides/*.md")), ids=name_of)
def test_a_guide_opens_with_a_program_and_its_picture(page):
    opening = page.read_text(encoding="utf-8").partition("\n## ")[0]
    assert re.search(r"```.*picture\(.*!\[", opening, re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    prose = re.sub(r"`[^`\n]*`|<!-- site: .*", "", BLOCK.sub("", page.read_text(encoding="utf-8")))
    for path, heading in re.findall(r"(?<!\\)\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        if heading:
            text = BLOCK.sub("", target.read_text(encoding="utf-8"))
            titles = re.findall(r"^#+ (.*)", text, re.MULTILINE)
            assert heading in map(write_reference.anchor, titles), f"{path}#{heading}"


def test_the_site_lists_every_page():
    listed = set(re.findall(r"[\w/-]+\.md", (ROOT / "mkdocs.yml").read_text(encoding="utf-8")))
    assert listed == set(map(name_of, PAGES[1:]))


def test_the_reference_is_current():
    reference = write_reference.Reference()
    assert reference.problems() == []
    assert reference.pages == reference.current(), "run: python tools/write_reference.py"


def test_the_reference_has_every_public_name():
    sections = {part.partition("\n")[0].removeprefix("es."): part for part in re.split(r"\n#+ ", REFERENCE)}
    for line in (ROOT / "tests/fixtures/public_api.txt").read_text(encoding="utf-8").splitlines():
        name, member = re.match(r"((?:render\.|testing\.|packing\.)?\w+)\.?(\w*)", line).groups()
        assert name in sections, line
        assert not member or f"`{member}`" in sections[name] or f"{instance_of(name)}.{member}" in sections, (
            line
        )


def keys_in(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
    if isinstance(schema, dict | list):
        for item in schema.values() if isinstance(schema, dict) else schema:
            yield from keys_in(item)


def test_the_reference_has_every_scene_key():
    schema = json.loads((DOCS / "scene.schema.json").read_text(encoding="utf-8"))
    rows = set(re.findall(r"^\| `(\w+)` \|", REFERENCE, re.MULTILINE))
    assert set(keys_in(schema)) - rows == {"choice"} and "{ choice = " in REFERENCE


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_the_reference_has_every_command_and_option(name, capsys):
    section = (
        (DOCS / "reference/cli.md").read_text(encoding="utf-8").split(f"\n## {name}\n")[1].split("\n## ")[0]
    )
    cli.main([name, "--help"])
    options = set(re.findall(r"--[\w-]+", capsys.readouterr().out))
    assert options - set(re.findall(r"--[\w-]+", section)) == {"--help"}


@pytest.mark.parametrize("library", ["pyglet", "arcade", "view", "gui"])
def test_the_examples_with_a_window_of_their_own(library, screen, tmp_path):  # noqa: F811
    if library == "arcade" and importlib.util.find_spec(library) is None:
        pytest.skip(f"{library} is not installed; the bench extra has it")
    blocks = BLOCK.findall((DOCS / "reference/integration.md").read_text(encoding="utf-8"))
    (code,) = (code for _, _, code, _ in blocks if code.startswith(f"# in_{library}.py"))
    (tmp_path / "example.py").write_text(code, encoding="utf-8")
    with screen.run(tmp_path / "example.py", cwd=ROOT) as app:
        app.wait_for(lambda image: len(set(image.convert("RGB").resize((96, 54), 0).tobytes())) > 60)
