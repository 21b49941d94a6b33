"""Starling and Sparrow XML, as TexturePacker, Adobe Animate and Kenney's packs write it."""

from xml.etree.ElementTree import Element

from ecs_sprites.assets.formats.sheets import Fields, Sheets, region
from ecs_sprites.assets.naming import without_extension
from ecs_sprites.assets.paths import Location
from ecs_sprites.assets.sprite import Frame, Point, SpriteDef
from ecs_sprites.errors import FileError


def read(root: Element, file: Location) -> SpriteDef:
    """Read a ``TextureAtlas`` of ``SubTexture`` elements."""
    if root.tag != "TextureAtlas":
        hint = "; a Tiled map goes under [[maps]]" if root.tag == "map" else ""
        raise FileError(f"its root is <{root.tag}>, not <TextureAtlas>{hint}")
    elements = list(root.iter("SubTexture"))
    if not elements:
        is_generic = root.find("sprite") is not None
        hint = "; generic XML is not supported: export Starling XML" if is_generic else ""
        raise FileError(f"has no <SubTexture>{hint}")
    sheets = Sheets(file)
    about = Fields(root.attrib, ("TextureAtlas",))
    declared = (about.number("width", 0), about.number("height", 0))
    page = sheets.page(file, about.text("imagePath", ""), declared, about.number("scale", 1), alone=True)
    pivots: dict[str, Point] = {}
    for number, element in enumerate(elements):
        name = Fields(element.attrib, ("SubTexture", number)).text("name")
        entry = Fields({key: value for key, value in element.attrib.items() if value.strip()}, (name,))
        rect = (entry.whole("x"), entry.whole("y"), entry.whole("width"), entry.whole("height"))
        pixels = region(page, name, rect, entry.flag("rotated"))
        if entry.flag("flipX") or entry.flag("flipY"):
            sheets.warn_once("flip", f"flipX and flipY, as on {name}, are not applied")
        size = (round(entry.number("frameWidth", 0)), round(entry.number("frameHeight", 0)))
        offset = (-round(entry.number("frameX", 0)), -round(entry.number("frameY", 0)))
        # Adobe Animate gives a pivot only on the first frame of those that share it.
        animation = without_extension(name).rstrip("0123456789")
        if "pivotX" in entry or "pivotY" in entry:
            pivots[animation] = (entry.number("pivotX", 0), entry.number("pivotY", 0))
        if not all(size):
            size, offset = (pixels.shape[1], pixels.shape[0]), (0, 0)
        sheets.add(Frame(name, pixels, size, offset, pivots.get(animation)))
    return sheets.sprite({}, range(len(elements)))
