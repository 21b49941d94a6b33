"""Build the manual as a site in build/site, with its games: python tools/build_site.py

This file is also the hooks of mkdocs.yml, so `mkdocs build` and `mkdocs serve` give the same without games.
"""

from __future__ import annotations

import argparse
import html
import io
import os
import posixpath
import re
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File, Files, InclusionLevel

ROOT = Path(__file__).resolve().parent.parent
GAMES = ("quest", "horde", "platformer", "pong")
WITH_GAMES = "ECS_SPRITES_SITE_GAMES"
LINK = re.compile(r"\]\((\.\./[^)#]+)")
PLAYER = """<body style="margin: 0; overflow: hidden">
<a href="play/{game}/index.html" style="display: grid; place-items: center; height: 100vh;
  text-decoration: none; background: url(pictures/{game}-game.png) center / cover;
  image-rendering: pixelated">
<b style="font: bold 24px sans-serif; color: white; background: #000c; padding: 0.7em 1.4em;
  border-radius: 8px">&#9654; Play</b></a>"""
"""What a game's frame holds until it is clicked, so that opening the page downloads no game."""


def outside(page: str, link: str) -> str | None:
    """The repository's path for a link that leaves docs/."""
    path = posixpath.normpath(posixpath.join("docs", posixpath.dirname(page), link))
    return None if path.startswith("docs/") else path


def on_pre_build(config: Any) -> None:
    subprocess.run([sys.executable, ROOT / "tools" / "write_reference.py"], check=True)


def on_files(files: Files, config: Any) -> Files:
    """Add a page for each file of the repository that the manual links to, and the examples' art."""
    linked = {
        outside(page.src_uri, link)
        for page in files.documentation_pages()
        for link in LINK.findall(page.content_string)
    }
    for path in sorted(filter(None, linked)):
        sources = sorted((ROOT / path).glob("*.*")) if (ROOT / path).is_dir() else [ROOT / path]
        text = "\n".join(source.read_text(encoding="utf-8") for source in sources)
        if path.endswith(".md"):
            text = re.sub(r"\]\(docs/", "](../", text)
        else:
            kind = {".py": "python", ".toml": "toml"}.get(Path(path).suffix, "text")
            text = f"---\nsearch:\n  exclude: true\n---\n# {path}\n\n````{kind}\n{text}````\n"
        hidden = InclusionLevel.NOT_IN_NAV
        files.append(File.generated(config, f"source/{path}.md", content=text, inclusion=hidden))

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for file in sorted((ROOT / "scenes").rglob("*.*")):
            if "__pycache__" not in file.parts:
                archive.write(file, file.relative_to(ROOT))
    files.append(File.generated(config, "scenes.zip", content=packed.getvalue()))
    return files


def on_page_markdown(text: str, page: Any, config: Any, files: Files) -> str:
    """Point links at those pages, leave out what only the tests read, and put the games in."""
    here = page.file.src_uri

    def redirect(link: re.Match[str]) -> str:
        path = outside(here, link[1])
        return f"]({'../' * here.count('/')}source/{path}.md" if path else link[0]

    def frame(picture: re.Match[str]) -> str:
        inside = html.escape(" ".join(PLAYER.format(game=picture[2]).split()))
        return f'<iframe class="game" title="{picture[1]}" allow="fullscreen" srcdoc="{inside}"></iframe>'

    text = re.sub(r"^<!-- site: (.*) -->$", r"\1", text, flags=re.MULTILINE)
    text = re.sub(r"^<!--.*?-->\n", "", text, flags=re.DOTALL | re.MULTILINE)
    if os.environ.get(WITH_GAMES) and here == "games.md":
        text = re.sub(r"!\[(.*)\]\(pictures/(\w+)-game\.png\)", frame, text)
    return LINK.sub(redirect, text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition(":")[0])
    parser.add_argument("--no-games", action="store_true", help="show pictures in place of the games")
    parser.add_argument("--out", type=Path, default=ROOT / "build" / "site", help="the folder to replace")
    args = parser.parse_args()
    site, games = args.out.resolve(), () if args.no_games else GAMES
    if site.exists() and any(site.iterdir()) and not (site / "sitemap.xml").exists():
        parser.error(f"{site} holds something other than an earlier build of the site")
    environment = {**os.environ, WITH_GAMES: "1" * bool(games)}
    subprocess.run(
        [sys.executable, "-m", "mkdocs", "build", "-d", site], cwd=ROOT, env=environment, check=True
    )
    for game in games:
        command = ["build", f"scenes/{game}/game.py", "--web", "--name", game, "-o", site / "play" / game]
        subprocess.run([sys.executable, "-m", "ecs_sprites", *command], cwd=ROOT, check=True)
        (site / "play" / f"{game}.zip").unlink()
    print(f"Wrote {site}. To read it: python -m http.server -b 127.0.0.1 -d {site}")


if __name__ == "__main__":
    main()
