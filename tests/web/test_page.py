"""What a player meets in the page, with one small game that notes all that reaches it."""

import html
import runpy
import zipfile

import numpy as np
import pytest
import soundfile
from PIL import Image, ImageFont

import ecs_sprites as es
from ecs_sprites.assets.sound import read_sound
from tests.web.browser import pixels_of

GAME = """
from pathlib import Path
import numpy as np
import ecs_sprites as es

HERE = Path(__file__).parent
data = es.UserData("Probe", {"music": 1.0})
world = es.World((160, 90), background="#204060")
world.title = "<b>A & B</b>"
keys, seen, typed = world.input, [], []
WATCHED = "a z 1 up space left_shift apostrophe num_5 f2 page_up mouse_left mouse_right wheel_down pad_a"
WATCHED = WATCHED.split()
world.add_sprite("checks", es.load_sprite((np.indices((8, 8)).sum(0) % 2 * 255).astype(np.uint8)))
hero = world.spawn("checks", name="hero", position=(20, 20))
for path in sorted(HERE.glob("sounds/*")):
    world.audio.add(path.name, path)

@world.add_system
def note(world, dt):
    seen.extend(key for key in WATCHED if keys.pressed(key))
    if typed:
        typed[0] = keys.edit(typed[0])

def pictures():
    sprites = [es.load_sprite(path) for path in (*sorted(HERE.glob("art/*")), HERE / "pack.zip/inner.jpg")]
    return [[(np.asarray(each.image(n)).tolist(), frame.duration) for n, frame in enumerate(each.frames)]
            for each in sprites]

def lettering():
    with es.World((150, 30)) as page:
        page.add_font("sans", es.load_font(HERE / "sans.ttf", size=18))
        page.spawn(text="Waltz, \\u00e9\\u0416 42", font="sans", position=(4, 4))
        return page.render_array("software").tolist()

def error_of(call):
    try:
        call()
    except Exception as error:
        return type(error).__name__

if __name__ == "__main__":
    with world:
        es.run(world)
"""
SOUNDS = {
    **{"plain.wav": "PCM_16", "vorbis.ogg": "VORBIS", "opus.ogg": "OPUS", "lossless.flac": "PCM_16"},
    **{"layer3.mp3": "MPEG_LAYER_III", "apple.aiff": "PCM_16", "adpcm.wav": "IMA_ADPCM"},
}
# Notes the loudest sample of each side that reaches the output.
LISTENER = """
window.loudest = [0, 0];
const connect = AudioNode.prototype.connect;
AudioNode.prototype.connect = function (target) {
  if (!window.tap) {
    window.tap = this.context.createScriptProcessor(4096, 2, 2);
    tap.onaudioprocess = ({ inputBuffer }) => {
      loudest = loudest.map((most, side) => Math.max(most, ...inputBuffer.getChannelData(side)));
    };
    connect.call(tap, this.context.destination);
  }
  return connect.call(this, target == this.context.destination ? tap : target);
};
"""
PAD = "window.pads = [null]; navigator.getGamepads = () => pads;"


@pytest.fixture(scope="module")
def script(tmp_path_factory):
    folder = tmp_path_factory.mktemp("probe")
    (folder / "game.py").write_text(GAME, encoding="utf-8")
    (folder / "sounds").mkdir()
    (folder / "art").mkdir()
    wave = np.sin(np.arange(24000 * 11) * 0.1)[:, None] * [0.5, 0.25]
    for name, kind in SOUNDS.items():
        soundfile.write(folder / "sounds" / name, wave[:12000], 24000, kind)
    soundfile.write(folder / "sounds/music.ogg", wave, 24000)  # long enough to be decoded as it plays
    first, second = map(Image.fromarray, np.random.default_rng(0).integers(0, 256, (2, 6, 8, 3), np.uint8))
    for suffix in ("png", "gif", "webp", "bmp", "tga", "jpg", "pcx", "qoi"):
        first.save(folder / f"art/still.{suffix}")
    first.save(folder / "art/still.tif", compression="tiff_lzw")
    for suffix in ("png", "gif", "webp"):
        first.save(folder / f"art/moving.{suffix}", save_all=True, append_images=[second], duration=[50, 120])
    with zipfile.ZipFile(folder / "pack.zip", "w") as pack:
        pack.write(folder / "art/still.jpg", "inner.jpg")
    with open(ImageFont.truetype("DejaVuSans.ttf").path, "rb") as font:
        (folder / "sans.ttf").write_bytes(font.read())
    desktop = runpy.run_path(str(folder / "game.py"))
    desktop["hero"].transform.position = (77, 33)
    desktop["world"].save(folder / "desktop.esw")
    return folder / "game.py"


@pytest.fixture(scope="module")
def open_game(visit, script):
    return lambda **settings: visit(script, "--add", str(script.with_name("desktop.esw")), **settings)


@pytest.fixture(scope="module")
def shared(open_game):
    return open_game(before=LISTENER + PAD, has_touch=True, device_scale_factor=2)


@pytest.fixture
def game(shared):
    shared.play()
    shared.python("seen.clear()")
    return shared


def test_keys_have_the_desktops_names_and_scroll_nothing(game):
    game.page.evaluate("kept = []; addEventListener('keydown', (event) => kept.push(event.defaultPrevented))")
    for key in ("a", "Digit1", "ArrowUp", "Space", "ShiftLeft", "Quote", "Numpad5", "F2", "PageUp"):
        game.page.keyboard.press(key)
        game.play(2)
    game.page.evaluate(
        "dispatchEvent(new KeyboardEvent('keydown', {code: 'KeyY', key: 'z'}))"
    )  # a German one
    game.page.evaluate("dispatchEvent(new KeyboardEvent('keyup', {code: 'KeyY', key: 'Z'}))")
    game.play(2)
    assert game.python("seen") == "a 1 up space left_shift apostrophe num_5 f2 page_up z".split()  # noqa: SIM905
    assert game.page.evaluate("kept.slice(2, 4)") == [True, True] and not game.python("keys.held('z')")


def test_typed_text(game):
    game.python("typed.append('')")
    game.play(2)
    game.page.keyboard.type("Zoé px")
    game.page.keyboard.press("Backspace")
    game.play(2)
    assert game.python("typed.pop()") == "Zoé p"


def test_the_mouse_and_a_finger_are_the_pointer(game):
    game.page.mouse.click(400, 100, button="right")
    game.page.evaluate(
        "document.elementFromPoint(9, 9).dispatchEvent(new WheelEvent('wheel', {deltaY: 100, bubbles: true}))"
    )
    game.play(2)
    assert game.python("[seen, list(keys.screen_pointer)]") == [["mouse_right", "wheel_down"], [100, 25]]
    game.page.touchscreen.tap(80, 180)
    game.play(2)
    assert game.python("[seen[2:], list(keys.screen_pointer)]") == [["mouse_left"], [20, 45]]
    assert not game.python("keys.held('mouse_left')")


def test_the_pointer_is_where_it_went_while_the_game_loaded(open_game):
    move = "new PointerEvent('pointermove', {isPrimary: true, clientX: 400, clientY: 100})"
    early = f"window.fetch = (...given) => (screen.dispatchEvent({move}), realFetch(...given));"
    early = "const realFetch = fetch;" + early.replace("screen", "document.querySelector('#screen')")
    with open_game(before=early) as game:
        game.play()
        assert game.python("list(keys.screen_pointer)") == [100, 25]


def test_a_pad(game):
    pad = "{index: 3, connected: true, buttons: [{value: 1}], axes: [0, -1]}"
    game.page.evaluate(f"pads = [null, {pad}]")
    game.play(2)
    assert game.python("[seen, keys.strength('pad1_left_stick_up'), keys.pads]") == [["pad_a"], 1, [1]]
    game.page.evaluate("pads = []")
    game.play(2)
    assert game.python("[keys.held('pad_a'), keys.pads]") == [False, []]


def test_a_hidden_tab_pauses_and_no_key_sticks(game):
    hide = "Object.defineProperty(document, 'hidden', {value: %s, configurable: true});"
    hide += "document.dispatchEvent(new Event('visibilitychange'))"
    game.page.keyboard.down("ArrowUp")
    game.play(2)
    time = game.python("keys.held('up') and world.time")
    game.page.evaluate(hide % "true")
    game.play(30)
    game.page.evaluate(hide % "false")
    game.play(2)
    assert game.python("[keys.held('up'), world.time]") == [False, pytest.approx(time + 1 / 60)]
    game.page.keyboard.up("ArrowUp")


def test_the_canvas_fits_and_is_crisp_on_a_dense_screen(game):
    picture = np.array(game.python("world.render_array('software')[..., :3].tolist()"))
    game.page.evaluate("document.querySelector('#fullscreen').style.opacity = 0")
    assert np.array_equal(pixels_of(game.page.screenshot()), picture.repeat(8, 0).repeat(8, 1))
    game.page.set_viewport_size({"width": 1280, "height": 800})  # too many pixels to draw each
    game.play()
    assert game.canvas().shape == (800, 1280, 3)
    shown = pixels_of(game.page.screenshot())
    assert np.array_equal(shown[80:-80], picture.repeat(16, 0).repeat(16, 1)) and not shown[:80].any()
    game.page.set_viewport_size({"width": 640, "height": 360})


def test_fullscreen_by_the_button_and_by_the_game(game):
    game.page.click("#fullscreen")
    game.page.wait_for_function(
        "playFrames(1), python.runPython('import __main__ as m; m.world.display.fullscreen')", polling=50
    )
    assert game.page.evaluate("!!document.fullscreenElement")
    game.python("world.display.set(fullscreen=False)")
    game.page.wait_for_function("playFrames(1), !document.fullscreenElement", polling=50)


def test_the_samples_of_music_reach_the_output(game):
    assert game.page.evaluate("loudest") == [0, 0]
    game.page.keyboard.press("a")
    game.python("world.audio.music('music.ogg')")
    game.page.wait_for_function("playFrames(1), loudest[0] > 0.45 && loudest[1] > 0.2", polling=20)
    assert game.page.evaluate("loudest") == pytest.approx([0.5, 0.25], abs=0.08)
    game.python("world.audio.music(None)")


@pytest.mark.parametrize(("name", "start"), [*((name, 0) for name in SOUNDS), ("music.ogg", 100_000)])
def test_each_format_of_sound_has_the_desktops_samples(game, script, name, start):
    sound = read_sound(script.parent / "sounds" / name)
    there = f"__import__('ecs_sprites.assets.sound').assets.sound.read_sound(HERE / 'sounds/{name}')"
    rate, length, block = game.python(f"[(s := {there}).rate, s.length, next(s.blocks({start})).tolist()]")
    assert (rate, length) == (sound.rate, sound.length)
    assert np.abs(np.array(block) - next(sound.blocks(start))).max() <= 2


def test_each_format_of_picture_has_the_desktops_pixels(game, script):
    here = runpy.run_path(str(script))["pictures"]()
    assert game.python("pictures()") == [[list(frame) for frame in sprite] for sprite in here]


def test_truetype_text_has_the_desktops_pixels(game, script):
    here = np.array(runpy.run_path(str(script))["lettering"]())
    assert len(np.unique(here[..., 0])) > 50 and np.array_equal(game.python("lettering()"), here)


def test_a_world_can_be_recorded(game):
    record = "__import__('ecs_sprites.render').render.record"
    assert game.python(f"{record}(es.World((8, 8), background='red'), '/tmp/clip.gif', 0.1)") == 3
    assert game.python("es.load_sprite('/tmp/clip.gif').image().getpixel((0, 0))") == [255, 0, 0, 255]


def test_saves_and_settings_survive_a_reload_and_a_desktop_save_loads(open_game):
    with open_game() as game:
        place = "world['hero'].transform.position"
        assert game.python(f"[world.load('desktop.esw'), list({place})][1]") == [77, 33]
        game.python("[world.save(data.slot(1)), world.save(data.slot(2)), world.save('beside.esw')]")
        game.python("[data.set(music=0.25), data.slot(2).unlink()]")
        game.python("[Path('a').mkdir(), Path('a/best.txt').write_text('9'), str(Path('a').rename('b'))]")
        game.python(
            "(database := __import__('sqlite3').connect('scores.db')).execute('create table x (y)').rowcount"
        )
        game.python(
            "[database.execute('insert into x values (7)').rowcount, database.commit()]"
        )  # and left open
        game.reload()
        assert game.python(
            "__import__('sqlite3').connect('scores.db').execute('select y from x').fetchall()"
        ) == [[7]]
        assert game.python("[data.slots, data.settings['music']]") == [["1"], 0.25]
        assert game.python("[Path('a').exists(), Path('b/best.txt').read_text()]") == [False, "9"]
        for save in ("data.slot(1)", "'beside.esw'"):
            game.python("setattr(world['hero'].transform, 'position', (0, 0))")
            assert game.python(f"[world.load({save}), list({place})][1]") == [77, 33]


def test_in_another_sites_frame_with_no_storage_it_runs_and_saving_raises(open_game, visit):
    def outer(address):
        (visit.root / "outer.html").write_text(f"<iframe src='{html.escape(address)}'></iframe>")
        return visit.address.replace("127.0.0.1", "localhost") + "outer.html"

    refusal = "IDBFactory.prototype.open = () => { throw new DOMException('denied', 'SecurityError') }"
    with open_game(before=refusal, outer=outer) as game:
        game.page.mouse.click(50, 50)
        game.page.keyboard.press("a")
        game.play(2)
        assert game.python("sorted(seen)") == ["a", "mouse_left"]
        assert issubclass(
            getattr(es, game.python("error_of(lambda: world.save(data.slot(1)))")), es.FileError
        )
        assert game.frame.title() == "<b>A & B</b>"


def test_an_error_shows_as_text_with_its_place(visit, tmp_path):
    script = tmp_path / "a&lt;'b.py"
    code = "import ecs_sprites as es\nworld = es.World()\n"
    code += "world.add_system(lambda world, dt: int('<img src=x onerror=alert(1)>'))\nes.run(world)\n"
    script.write_text(code)
    with visit(script) as game:
        game.frame.evaluate("playFrames(5)")
        assert "<img src=x onerror=alert(1)>" in game.error and f'{script.name}", line 3' in game.error
        assert game.page.locator("#error").is_visible() and not game.page.locator("img").count()
