"""Maps that other people saved from Tiled."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from PIL import Image

import ecs_sprites as es
from tests.assets.tiled.helper import load, picture

pytestmark = pytest.mark.filterwarnings("ignore::ecs_sprites.EcsSpritesWarning")


def test_every_map_loads_and_shows_something(samples):
    paths = [path for path in samples.glob("tiled/*/*") if path.suffix in (".tmx", ".tmj", ".json")]
    assert len(paths) >= 20
    for path in paths:
        world, _ = load(path, (96, 96))
        world.step()
        assert len(np.unique(picture(world).view(np.uint32))) > 2, path


def test_encodings_give_the_same_tiles_and_picture(samples):
    pytest.importorskip("zstandard")
    names = [
        "base64",
        "gzip",
        "zlib",
        "zstd",
        "external-tsx",
        "infinite-base64",
        "infinite-base64-compressed",
    ]
    cells = np.stack(np.meshgrid(range(100), range(100)), axis=-1).reshape(-1, 2)
    seen = []
    for name in names:
        world, level = load(samples / f"tiled/city-encodings/example-city-{name}.tmx", (800, 480))
        for each in level.objects():  # the files were saved with different objects
            each.despawn()
        seen.append(
            (
                picture(world, "auto"),
                [layer.get_tile(cells) for layer in level.layers.values() if layer.groups],
            )
        )
    for name, (pixels, tiles) in zip(names, seen, strict=True):
        assert_array_equal(tiles, seen[0][1], name)
        assert_array_equal(pixels, seen[0][0], name)


@pytest.mark.parametrize("name", ["simple", "complex", "infinite"])
def test_tmx_equals_tmj(samples, name):
    one, other = (
        load(samples / f"tiled/tmx-tmj-pairs/orthogonal-{name}.{kind}", (320, 280))[0]
        for kind in ("tmx", "tmj")
    )
    assert_array_equal(picture(one), picture(other))
    assert list(one) == list(other)
    for each in one:  # the XML has fewer digits
        assert one[each].transform.position == pytest.approx(other[each].transform.position, abs=1e-3)
        assert one[each].get(es.MapObject).properties == other[each].get(es.MapObject).properties
    for layers in zip(
        *(world.maps[f"orthogonal-{name}"].layers.values() for world in (one, other)), strict=True
    ):
        assert layers[0].properties == layers[1].properties


@pytest.mark.parametrize(
    ("name", "reference", "time"),
    [
        ("8_tiles-flips", "rendered_with_flip", 0),
        ("oversized_tiles_orthogonal", "oversized_tiles_orthogonal", 0),
        ("test_tile_offset_orthogonal", "test_tile_offset_orthogonal", 0),
        *(("dungeon_animation_orthogonal", f"dungeon_animation_orthogonal_{n}", n * 0.18) for n in range(4)),
    ],
)
@pytest.mark.parametrize("backend", ["software", "auto"])
def test_reference_pictures(samples, name, reference, time, backend):
    folder = samples / "tiled/flips-animation"
    expected = np.array(Image.open(folder / f"expected/{reference}.png").convert("RGBA"))
    expected[expected[..., 3] == 0] = 0
    world, _ = load(folder / f"{name}.tmx", expected.shape[1::-1])
    world.step(time)
    assert_array_equal(picture(world, backend), expected)


def test_properties_of_every_type(samples):
    world, level = load(samples / "tiled/tmx-tmj-pairs/orthogonal-complex.tmx")
    assert level.layers["Ground"].properties == {
        **{"boolean": False, "file-prop": "Cloud.png", "float-prop": 123.0, "int-prop": 14, "obj": 1},
        **{
            "multiline": "Multiline string\nshould\nnot break\nthe \nparser\n\n!!!",
            "some-color": "#55aa00ff",
            "string-prop": "some-string",
        },
    }
    assert world["Camera"].get(es.MapObject).properties == {"camera": True, "zoom": 5}
