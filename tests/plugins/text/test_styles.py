"""Wrapping, outlines, shadows, markup and revealing, against pictures that are made with Pillow."""

import textwrap
import warnings

import numpy as np
import pytest
from PIL import Image, ImageChops, ImageFilter, ImageFont

import ecs_sprites as es
from tests.plugins.text.test_text import lettered, reading
from tests.render.helper import difference

SIZE, CELL, LETTERS = (72, 64), (5, 6), "abcd[]"
ART = np.random.default_rng(0).choice([0, 255], (CELL[1], CELL[0] * len(LETTERS))).astype(np.uint8)
COLORS = ["red", "lime", "gold", "white", "blue"]


def new_world(**keys):
    world, sheet = es.World(SIZE, background="gray"), np.full((*ART.shape, 4), 255, np.uint8)
    sheet[..., 3] = ART
    world.add_font("default", es.load_font(sheet, grid=CELL, characters=LETTERS, **keys))
    return world


def random_case(random):
    """Options for a text, and Pillow's picture of it."""
    words = ["".join(random.choice([*LETTERS], random.integers(1, 5))) for _ in range(random.integers(1, 7))]
    text, columns, align = " ".join(words), random.integers(4, 9), random.integers(3)
    own, outline, shadow = (str(each) for each in random.choice(COLORS, 3))
    tints = [str(random.choice([own, *COLORS])) for _ in words]
    marked = (
        word.replace("[", "[[") if tint == own else f"[color={tint}]{word.replace('[', '[[')}[/color]"
        for word, tint in zip(words, tints, strict=True)
    )
    options = {"text": " ".join(marked), "markup": True, "color": own, "wrap": int(columns) * CELL[0] + 2}
    options |= {"align": ["left", "center", "right"][align], "anchor": "top-left"}
    options |= {"outline": outline if random.random() < 0.6 else "transparent"}
    options |= {"shadow": shadow if random.random() < 0.6 else "transparent"}
    options |= {"shadow_offset": tuple(random.integers(-3, 4, 2).tolist())}
    options |= {"reveal": int(random.integers(len(text) * 2))}

    lines = textwrap.wrap(text, columns)
    widest, ink, fill, index = max(map(len, lines)), Image.new("L", SIZE), Image.new("RGB", SIZE), 0
    for row, line in enumerate(lines):
        for column, letter in enumerate(line):
            if letter != " " and index + column < options["reveal"]:
                x = 8 + (widest - len(line)) * CELL[0] * align // 2 + column * CELL[0]
                mask = Image.fromarray(ART[:, LETTERS.index(letter) * CELL[0] :][:, : CELL[0]].copy())
                ink.paste(mask, (int(x), 8 + row * CELL[1]))
                fill.paste(tints[text[: index + column].count(" ")], (int(x), 8 + row * CELL[1]), mask)
        index += len(line) + 1
    picture = Image.new("RGB", SIZE, "gray")
    shape = ink if options["outline"] == "transparent" else ink.filter(ImageFilter.MaxFilter(3))
    for key, mask in (("shadow", ImageChops.offset(shape, *options["shadow_offset"])), ("outline", shape)):
        if options[key] != "transparent":
            picture.paste(options[key], mask=mask)
    picture.paste(fill, mask=ink)
    return options, np.array(picture.convert("RGBA")), (widest * CELL[0], len(lines) * CELL[1])


@pytest.mark.parametrize("way", ["spawn", "draw_text", "member"])
def test_any_mix_of_styles_is_what_pillow_draws(backend, way):
    random, world = np.random.default_rng(1), new_world()
    group = world.spawn_many(None, 3, text=["ab", "", "cd"], position=[(-99, 0), (8, 8), (200, 0)])
    for _ in range(40):
        options, expected, size = random_case(random)
        entity = group[1]
        if way == "draw_text":
            world.draw_text(position=(8, 8), **options)
        elif way == "spawn":
            entity = world.spawn(position=(8, 8), **options)
        for key, value in options.items() if way == "member" else ():
            setattr(entity.sprite_ref if hasattr(es.SpriteRef, key) else entity.get(es.Text), key, value)
        assert np.array_equal(world.render_array(backend), expected), options
        if way != "draw_text":
            assert entity.get(es.Text).size == size
        if way == "spawn":
            entity.despawn()


def test_each_member_of_a_group_has_its_own_style(backend):
    random, world = np.random.default_rng(2), new_world()
    cases = [random_case(random) for _ in range(8)]
    options = {key: [each[0][key] for each in cases] for key in cases[0][0] if key != "anchor"}
    group = world.spawn_many(None, 8, position=(8, 8), anchor="top-left", **options)
    assert group.get(es.Text).size.tolist() == [list(size) for *_, size in cases]
    for index, (_, expected, _) in enumerate(cases):
        group.sprite_ref.visible = np.arange(8) == index
        assert np.array_equal(world.render_array(backend), expected)


def test_pick_finds_every_drawn_pixel_and_nothing_far_from_them():
    random, world = np.random.default_rng(3), new_world(outline_width=2)
    for _ in range(4):
        options, _, (width, height) = random_case(random)
        entity = world.spawn(position=(8, 8), **{**options, "reveal": 99})
        drawn = (world.render_array("software") != world.background).any(axis=2)
        for y, x in np.argwhere(
            drawn & ~np.pad(np.ones((height, width), bool), ((8, 56 - height), (8, 64 - width)))
        ):
            assert world.pick((x + 0.5, y + 0.5)) == entity
        assert world.pick((7.5 + width, 7.5 + height)) == entity
        assert world.pick((14 + width, 9)) is world.pick((9, 14 + height)) is None
        entity.get(es.Text).reveal = 0
        assert world.pick((9, 9)) is None
        entity.despawn()


def test_styles_are_in_scenes_snapshots_saves_and_the_hash(tmp_path):
    (tmp_path / "s.toml").write_text(
        '[[entities]]\nname = "it"\ntext = "a [color=red]b[/color] c d"\nmarkup = true\nwrap = 16\n'
        'reveal = 5\noutline = "blue"\nshadow = "lime"\nshadow_offset = [2, 3]\nposition = [4, 4]\n'
    )
    world = es.load_scene(tmp_path / "s.toml")
    picture, digest, snapshot = world.render("software"), world.state_hash(), world.snapshot()
    assert {(255, 0, 0, 255), (0, 0, 255, 255), (0, 255, 0, 255)} < {
        color for _, color in picture.getcolors()
    }
    world.save(tmp_path / "w.esw")
    for key, value in {
        "wrap": None,
        "markup": False,
        "shadow": "red",
        "shadow_offset": (0, 0),
        "reveal": 1,
    }.items():
        setattr(world["it"].get(es.Text), key, value)
        assert world.state_hash() != digest and difference(world.render("software"), picture).any()
        world.restore(snapshot)
    for each in (world, es.load_world(tmp_path / "w.esw")):
        assert each.state_hash() == digest and not difference(each.render("software"), picture).any()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("rg b  rgb", "rg b\nrgb"),
        ("rgbrgbrgb", "rgbr\ngbrg\nb"),
        ("r rgbrgb", "r\nrgbr\ngb"),
        ("  rg\n\nb rgb", "  rg\n\nb\nrgb"),
        ("rr g\u00a0b", "rr\ng b"),
        ("rgb\u200brg", "rgb\nrg"),
        ("rgbr     ", "rgbr"),
    ],
)
def test_where_lines_break(text, expected):
    world = lettered()
    label = world.spawn(text=text, wrap=16).get(es.Text)
    assert reading(world, "software") == expected
    assert label.size == (4 * max(map(len, expected.split("\n"))), 4 * (expected.count("\n") + 1))


@pytest.mark.parametrize(
    ("text", "lengths"),
    [
        ("ab-cde", (3, 2)),
        ("a -123", (4, 2)),
        ("木木木木木", (4, 2)),
        ("木木木木。", (3, 2)),
        ("木木木「木", (3, 2)),
    ],
)
def test_hyphens_and_ideographs_allow_a_break(text, lengths):
    font = es.load_font(np.full((1, 16, 4), 255, np.uint8), grid=(1, 1), characters="abcde-123木。「")
    assert font.measure(text, wrap=4) == lengths


def test_markup_is_read_only_when_asked_for_and_only_where_it_is_sound():
    font = es.World().fonts["default"]
    assert font.measure("[color=red]a[/color]") > font.measure("[color=red]a[/color]", markup=True) == (5, 10)
    for text in ("[b]a[/b]", "a[/color]", "[color=nope]a", "[color=red", "x[0]"):
        assert font.measure(text, markup=True) == font.measure(text)


def test_colours_nest_and_fade_with_the_entity(backend):
    world = lettered()
    entity = world.spawn(text="w[color=red]w[color=blue]w[/color]w[/color]w", markup=True, color="lime")
    assert reading(world, backend) == "grbrg"
    entity.get(es.Text).shadow, entity.get(es.Text).shadow_offset = "white", (0, 8)
    entity.sprite_ref.alpha = 128
    picture = world.render(backend)
    assert (picture.getpixel((5, 1)), picture.getpixel((5, 9))) == ((128, 0, 0, 255), (128, 128, 128, 255))


def test_a_tween_reveals_letter_by_letter(backend):
    world = lettered()
    entity = world.spawn(text="r[color=lime]w[/color]\nb", markup=True, reveal=0)
    assert entity.get(es.Text).length == 4
    world.tween(entity, "reveal", to=4, duration=4)
    seen = [reading(world, backend)]
    for _ in range(4):
        world.step(1)
        seen.append(reading(world, backend))
    assert seen == ["", "r", "rg", "rg", "rg\nb"]


def test_wild_values_in_views_are_harmless(backend):
    world = lettered()
    text = world.spawn_many(None, 6, text="rg b", shadow="red", outline="blue").get(es.Text)
    wild = np.array([np.nan, np.inf, -np.inf, 1e30, -5, 1e-30], np.float32)
    text.wrap[:], text.reveal[:], text.shadow_offset[:, 0] = wild, wild[::-1], wild
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert world.render_array(backend)[..., :3].any()
    assert text.size.tolist() == [[16, 4]] * 5 + [[4, 12]]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"wrap": True}, "wrap: expected a width"), ({"wrap": -1}, "wrap"), ({"outline": "blck"}, "black")],
)
def test_bad_styles_are_named(options, message):
    for call in (
        lambda world: world.spawn(text="a", **options),
        lambda world: world.draw_text("a", (0, 0), **options),
    ):
        with pytest.raises(es.InvalidValueError, match=message):
            call(es.World())


@pytest.mark.filterwarnings("ignore::ecs_sprites.EcsSpritesWarning")
@pytest.mark.parametrize("align", ["left", "center", "right"])
def test_a_tiled_text_that_wraps_stays_in_its_box(tmp_path, align):
    (tmp_path / "m.tmx").write_text(
        '<map version="1.10" orientation="orthogonal" width="9" height="9" tilewidth="16" tileheight="16">'
        '<objectgroup id="1" name="o"><object id="1" x="20" y="0" width="60" height="90">'
        f'<text wrap="1" halign="{align}" color="#ffffff">one two three four five six</text>'
        "</object></objectgroup></map>"
    )
    world = es.World((144, 144))
    world.add_map(tmp_path / "m.tmx")
    ys, xs = world.render_array("software")[..., 0].nonzero()
    assert xs.min() >= 20 and xs.max() < 80 and ys.max() > 10


@pytest.mark.parametrize("seed", range(6))
def test_the_compiled_layout_places_glyphs_as_the_full_one_does(seed, tmp_path):
    rng, pictures = np.random.default_rng(seed), []
    (tmp_path / "f.ttf").write_bytes(ImageFont.load_default(12).font_bytes)
    texts = [
        "".join(rng.choice([*"AVTo y.,1é\n\n \t…\u0301\u2019"[: 14 + seed], "W"], 12)) for _ in range(30)
    ]
    looks = {key: rng.choice(["red", "transparent"], 30).tolist() for key in ("outline", "shadow")}
    looks |= {
        "align": rng.choice(["left", "center", "right"], 30).tolist(),
        "reveal": rng.integers(6, 14, 30),
    }
    for wrap in (0, 10_000):  # any wrap takes the full layout
        world = es.World((600, 400))
        world.add_font("other", es.load_font(tmp_path / "f.ttf", letter_spacing=0.3, outline_width=2))
        places = [(50 + n % 6 * 100, n // 6 * 80) for n in range(30)]
        world.spawn_many(
            None, 30, text=texts, font=["default", "other"] * 15, position=places, wrap=wrap, **looks
        )
        with warnings.catch_warnings(action="ignore"):
            pictures.append(world.render("software"))
    assert pictures[0] == pictures[1] and pictures[0].getbbox(alpha_only=False)
