"""The manual's examples run, its links lead somewhere, and its reference is whole."""

import importlib.util
import re

import pytest

from tests.window import screen  # noqa: F401
from tools import write_reference
from tools.run_examples import BLOCK, DOCS, PAGES, ROOT, examples, run_page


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
            anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]
            assert heading in anchors, f"{path}#{heading}"


def test_the_site_lists_every_page():
    listed = set(re.findall(r"[\w/-]+\.md", (ROOT / "mkdocs.yml").read_text(encoding="utf-8")))
    assert listed == set(map(name_of, PAGES[1:]))


def test_the_reference_is_current():
    written = {page.name: page.read_text(encoding="utf-8") for page in DOCS.glob("reference/*.md")}
    assert written == write_reference.pages(), "run: python tools/write_reference.py"


def test_the_reference_has_every_public_name():
    text = "".join(page.read_text(encoding="utf-8") for page in DOCS.glob("reference/*.md"))
    sections = {part.partition("\n")[0]: part for part in re.split(r"^##? (?!\w+\.\w+$)", text, flags=re.M)}
    for line in (ROOT / "tests/fixtures/public_api.txt").read_text(encoding="utf-8").splitlines():
        name, _, member = re.sub(r"^(render|testing|packing)\.|\(.*", "", line).partition(".")
        assert not member or f"`{member}`" in sections[name] or f"# {name}.{member}\n" in text, line
        assert name in sections, line


@pytest.mark.parametrize("library", ["pyglet", "arcade", "view", "gui"])
def test_the_examples_with_a_window_of_their_own(library, screen, tmp_path):  # noqa: F811
    if library == "arcade" and importlib.util.find_spec(library) is None:
        pytest.skip(f"{library} is not installed; the bench extra has it")
    blocks = BLOCK.findall((DOCS / "integration.md").read_text(encoding="utf-8"))
    (code,) = (code for _, _, code, _ in blocks if code.startswith(f"# in_{library}.py"))
    (tmp_path / "example.py").write_text(code, encoding="utf-8")
    with screen.run(tmp_path / "example.py", cwd=ROOT) as app:
        app.wait_for(lambda image: len(set(image.convert("RGB").resize((96, 54), 0).tobytes())) > 60)
