"""The sheets that Aseprite exports: hash or array JSON, with durations, tags and slices."""

import itertools
import re
from collections import Counter
from typing import Any

from ecs_sprites.assets.files import warn
from ecs_sprites.assets.formats import packed
from ecs_sprites.assets.formats.sheets import Fields, Sheets
from ecs_sprites.assets.formats.tags import Slice, SliceKey, Tag, tagged_actions, with_slices
from ecs_sprites.assets.formats.texturepacker import add_frame, read_page
from ecs_sprites.assets.naming import without_extension
from ecs_sprites.assets.paths import Location
from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.errors import FileError

_Part = tuple[str, range]
"""The title of one sprite, or one layer, on a sheet, and its frame numbers."""


def recognises(document: Any) -> bool:
    """Whether a JSON document is Aseprite's: it has tags, or times its frames."""
    if not isinstance(document, dict) or not isinstance(frames := document.get("frames"), dict | list):
        return False
    meta = Fields(document).table("meta")
    first = next(iter(frames.values() if isinstance(frames, dict) else frames), None)
    timed = isinstance(first, dict) and "duration" in first and "animations" not in document
    return (timed or "frameTags" in meta) and packed.KEY not in meta


def read(document: Any, file: Location) -> SpriteDef:
    """Read a sheet of one sprite or of several."""
    root = Fields(document)
    meta = root.table("meta")
    sheets = Sheets(file)
    page = read_page(sheets, file, meta, alone=True)
    entries = list(root.entries("frames"))
    for name, entry in _by_number(entries) if isinstance(document["frames"], dict) else entries:
        add_frame(sheets, page, name, entry, aseprite=True)
    if not sheets.frames:
        raise FileError("has no frames")
    names = [frame.name for frame in sheets.frames]
    tags = [_tag(entry) for entry in meta.tables("frameTags")]
    slices = [_slice(entry) for entry in meta.tables("slices")]
    parts = _parts(names, tags)
    if len(parts) == 1:
        placed = _by_tag_in_names(tags, names) or [(tag, parts[0][1]) for tag in tags]
    elif not tags:
        placed = [(Tag(title, 0, len(span) - 1, "forward", 0), span) for title, span in parts if span[1:]]
    elif _are_layers(parts):
        placed = [(_renamed(tag, title), span) for title, span in parts for tag in tags]
    else:
        placed = _by_sprite(tags, parts, file)
    if slices and len(parts) > 1 and not _are_layers(parts):
        warn(file, "its slices are left out: it has several sprites, and does not say whose they are")
        slices = []
    actions = tagged_actions(sheets.frames, placed) if placed or len(parts) == 1 else {}
    return with_slices(sheets.frames, actions, sheets.name, slices, [span for _, span in parts])


def _by_number(entries: list[tuple[str, Fields]]) -> list[tuple[str, Fields]]:
    """Tags count frames in order, but a JSON tool may have reordered the keys: ``a 10`` before ``a 2``."""
    ordered = []
    for _, span in _runs([name for name, _ in entries]):
        run = entries[span.start : span.stop]
        numbers = [int(_title_and_number(name)[1][-9:] or -1) for name, _ in run]
        if sorted(numbers) == list(range(min(numbers), min(numbers) + len(run))):
            run = [run[place] for place in sorted(range(len(run)), key=numbers.__getitem__)]
        ordered += run
    return ordered


def _tag(entry: Fields) -> Tag:
    repeat = entry.whole("repeat") if entry.values.get("repeat") else 0
    direction = entry.text("direction", "forward").strip().lower()
    return Tag(entry.text("name"), entry.whole("from"), entry.whole("to"), direction, max(repeat, 0))


def _slice(entry: Fields) -> Slice:
    keys = []
    for key in entry.tables("keys"):
        box: Any = tuple(map(key.table("bounds").number, "xywh"))
        pivot, center = key.numbers("pivot", "xy"), key.numbers("center", "xywh")
        keys.append(SliceKey(max(key.whole("frame", 0), 0), box, pivot, center))
    return entry.text("name"), keys


def _parts(names: list[str], tags: list[Tag]) -> list[_Part]:
    """The sprites on the sheet. Only frame names tell them apart: ``hero 0.ase``, ``bat.ase``."""
    whole = [("", range(len(names)))]
    parts = _runs(names)
    first_numbers = {_title_and_number(names[span[0]])[1].lstrip("0") for _, span in parts}
    tag_names = {tag.name for tag in tags}
    named_by_tags = any(title in tag_names or " #" in title for title, _ in parts)
    overlap = any(later.first <= earlier.first for earlier, later in itertools.pairwise(tags))
    # Numbers that run on across titles are those of one sprite, with a naming scheme of its own.
    if len(parts) == 1 or len(first_numbers - {""}) > 1 or (named_by_tags and not overlap):
        return whole
    longest = max(len(span) for _, span in parts)
    if any(tag.last >= longest for tag in tags):
        return whole
    is_file = all(without_extension(name) != name for name in names)
    return parts if is_file or longest > 1 else whole


def _runs(names: list[str]) -> list[_Part]:
    """Each stretch of frames whose names have one title."""
    groups = itertools.groupby(range(len(names)), lambda number: _title_and_number(names[number])[0])
    return [(title, range(run[0], run[-1] + 1)) for title, group in groups if (run := list(group))]


def _title_and_number(name: str) -> tuple[str, str]:
    stem = without_extension(name)
    title = stem.rstrip("0123456789")
    return title.rstrip(" _-/") or title, stem[len(title) :]


def _are_layers(parts: list[_Part]) -> bool:
    """Whether it is one sprite with its layers split, as in ``hero (arm) 0.ase``."""
    return len({title.partition(" (")[0] for title, _ in parts}) == 1 and " (" in parts[0][0]


def _renamed(tag: Tag, title: str) -> Tag:
    layer = re.search(r" \((.*)\)$", title)
    return tag._replace(name=f"{layer[1] if layer else title}/{tag.name}")


def _by_tag_in_names(tags: list[Tag], names: list[str]) -> list[tuple[Tag, range]]:
    """A sheet split by tags (``hero #run 0.ase``) repeats or omits frames, so go by their names."""
    spans = {title.partition(" #")[2]: span for title, span in _runs(names)}
    if not all(tag.name and len(spans.get(tag.name, ())) == tag.last - tag.first + 1 for tag in tags):
        return []
    return [(tag._replace(first=0, last=tag.last - tag.first), spans[tag.name]) for tag in tags]


def _by_sprite(tags: list[Tag], parts: list[_Part], file: Location) -> list[tuple[Tag, range]]:
    """Tags are listed sprite by sprite, each sprite's from its first frame on, with no mark between."""
    titles = {title: index for index, (title, _) in enumerate(parts)}
    owners = [_named_owner(tag.name, titles) for tag in tags]
    if None in owners:
        owners, owner, previous = [], 0, None
        names: set[str] = set()
        for tag in tags:
            restarts = previous is not None and (tag.first, -tag.last) <= (previous.first, -previous.last)
            if (restarts or tag.name in names) and owner + 1 < len(parts):
                owner, names = owner + 1, set()
            while tag.last >= len(parts[owner][1]) and owner + 1 < len(parts):
                owner, names = owner + 1, set()
            owners.append(owner)
            names.add(tag.name)
            previous = tag
        if len(set(owners)) < len(parts):
            advice = "To be sure, export with --tagname-format {title}/{tag}"
            problem = "has several sprites, and does not say whose each tag is; they are given out in order"
            warn(file, f"{problem}. {advice}")
    uses = Counter(tag.name for tag in tags)
    owned = ((tag, parts[index or 0]) for tag, index in zip(tags, owners, strict=True))
    return [(_renamed(tag, title) if uses[tag.name] > 1 else tag, span) for tag, (title, span) in owned]


def _named_owner(tag: str, titles: dict[str, int]) -> int | None:
    ends = [len(tag), *(gap.start() for gap in re.finditer(r"[\W_]", tag[:200]))]
    return next((titles[tag[:end]] for end in sorted(ends, reverse=True) if tag[:end] in titles), None)
