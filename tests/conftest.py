import os
import signal
from pathlib import Path

import pytest

import ecs_sprites as es
from ecs_sprites.render.gl.context import use_offscreen_context

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(autouse=True, scope="session")
def interruptible():
    """A shell starts a background job with Ctrl-C ignored, which the programs that we run would inherit."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def user_data(tmp_path_factory, monkeypatch):
    """No test touches the real settings and saves of whoever runs it."""
    monkeypatch.setenv("ECS_SPRITES_DATA", str(tmp_path_factory.getbasetemp() / os.urandom(6).hex()))


@pytest.fixture
def samples():
    """Real files by other people, which are kept outside the project."""
    folder = ROOT.parent / "shared" / "samples"
    if not folder.is_dir():
        pytest.skip("the third-party sample files are not beside this checkout, in ../shared/samples")
    return folder


@pytest.fixture
def gl():
    """pyglet's GL module, with a real context current. In CI, a machine without one fails."""
    try:
        use_offscreen_context()
    except es.RenderError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    import pyglet.gl

    return pyglet.gl


@pytest.fixture(params=["gl", "software"])
def backend(request):
    if request.param == "gl":
        request.getfixturevalue("gl")
    return request.param


@pytest.fixture
def small_pages(monkeypatch, gl):
    """Atlas pages of 64 pixels, so that little art fills several."""
    monkeypatch.setattr("ecs_sprites.render.gl.back_end.PAGE_SIDES", (64, 64))


@pytest.fixture
def calls(monkeypatch, gl):
    """`calls(name)` gives a list that gains the arguments of each call of that GL function from then on."""
    from ecs_sprites.render.gl import pyglet_link

    def watch(*names):
        seen = []
        for name in names:
            for owner in (gl, pyglet_link.gl):
                getattr(pyglet_link.gl, name)
                real = getattr(owner, name)
                monkeypatch.setattr(owner, name, lambda *a, real=real: (seen.append(a), real(*a))[1])
        return seen

    return watch
