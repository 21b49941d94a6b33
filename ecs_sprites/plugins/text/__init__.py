"""Text on entities, and fonts."""

import numpy as np

from ecs_sprites.assets.fonts import FONT_SPEC
from ecs_sprites.ecs import MATCHING, SPAWNING, EntityRules, Match, Plugin, Section, Store, Table, leaves_of
from ecs_sprites.kernels.indices import distinct
from ecs_sprites.plugins.text.component import Strings, Text, give_blank_sprite, lengths_of, sizes_of
from ecs_sprites.plugins.text.fonts import DEFAULT_FONT, Fonts, load_fonts
from ecs_sprites.plugins.text.glyphs import TextExtension
from ecs_sprites.spec import Keys
from ecs_sprites.stage.sprite import DRAWING, SpriteRef, extension, whole_crops
from ecs_sprites.stage.transform import UNSET


def _whole_crops(store: Store, table: Table, rows: np.ndarray) -> np.ndarray:
    crops = whole_crops(store, table, rows)
    if Text in table.components:
        crops[:, 2:] = np.maximum(crops[:, 2:], sizes_of(store, table, rows))
    return crops


def _match_fonts(store: Store, match: Match) -> None:
    known = match.saved.resource(Strings).known
    used = [
        known.get(key) for t in match.saved.tables_with(Text) for key in distinct(t.read(Text.font)).tolist()
    ]
    used += [name for _, options in match.options(Text) for name in leaves_of(options.get("font"))]
    fonts = {DEFAULT_FONT, *store.resource(Fonts).named, *match.saved.resource(Fonts).named}
    for name in used:
        if isinstance(name, str) and name and name not in fonts:
            match.lose(f"the font {name!r}")


class _TextRules(EntityRules):
    needs, stands_for = (("sprite", Text),), (("text", "sprite"),)


_FONTS = Keys(others=FONT_SPEC, doc="Fonts by name.")
PLUGIN = Plugin(
    "text",
    components=(Text,),
    resources=(Fonts, Strings),
    hooks={
        SPAWNING: give_blank_sprite,
        MATCHING: _match_fonts,
        UNSET: lambda store: {SpriteRef.crop: _whole_crops, Text.reveal: lengths_of},
        DRAWING: extension(f"{__name__}.glyphs.TextExtension"),
    },
    sections=(
        Section("fonts", _FONTS, load_fonts, keyword="font", resource=Fonts, built_in=(DEFAULT_FONT,)),
    ),
    rules=_TextRules,
)
