"""Text on entities, and fonts."""

from __future__ import annotations

from ecs_sprites.assets.fonts import FONT_SPEC
from ecs_sprites.core.feature import SPAWNING, EntityRules, Feature, Section
from ecs_sprites.features.text.component import Strings, Text, give_blank_sprite
from ecs_sprites.features.text.fonts import DEFAULT_FONT, Fonts, load_fonts
from ecs_sprites.spec import Keys


class _TextRules(EntityRules):
    needs, stands_for = (("sprite", Text),), (("text", "sprite"),)


_FONTS = Keys(others=FONT_SPEC, doc="Fonts by name.")
FEATURE = Feature(
    components=(Text,),
    resources=(Fonts, Strings),
    hooks={SPAWNING: give_blank_sprite},
    sections=(
        Section("fonts", _FONTS, load_fonts, keyword="font", resource=Fonts, built_in=(DEFAULT_FONT,)),
    ),
    rules=_TextRules,
)
