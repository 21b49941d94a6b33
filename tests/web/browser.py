"""Chromium and a plain server. A page's frames come only when a test asks, so nothing depends on timing."""

import base64
import io
import json
import shutil
import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
from PIL import Image
from playwright.sync_api import sync_playwright

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync"),
]
PATIENCE = 180_000
HELD_FRAMES = """
let now = 0;
window.requestAnimationFrame = (frame) => (window.nextFrame = frame);
window.playFrames = (count) => {
  for (let frame; count-- && (frame = window.nextFrame); frame((now += 1000 / 60))) window.nextFrame = null;
};
"""


@contextmanager
def open_chromium():
    program = shutil.which("chromium")
    assert program, "these tests need chromium on the PATH"
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=FLAGS) as browser,
    ):
        yield browser


class PlainHandler(SimpleHTTPRequestHandler):
    """It knows less than most hosts do."""

    def guess_type(self, path):
        return {"html": "text/html", "js": "text/javascript"}.get(path.rpartition(".")[2], "text/plain")

    def log_message(self, *_):
        pass


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(PlainHandler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


class Visit:
    """A game in its own tab. `before` is JavaScript to run first, and `outer` gives a page that frames it."""

    def __init__(self, browser, address, before="", outer=None, **settings):
        self.context = browser.new_context(**{"viewport": {"width": 640, "height": 360}, **settings})
        self.context.set_default_timeout(PATIENCE)
        self.context.add_init_script(HELD_FRAMES + before)
        self.page, self.address, self.requests = self.context.new_page(), address, []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto(outer(address) if outer else address)
        self.wait()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.context.close()

    def wait(self):
        """Until the game has drawn its first frame, or failed."""
        self.frame = self.page.frames[-1]
        self.frame.wait_for_function(
            "window.nextFrame || document.querySelector('#error')?.textContent", polling=50
        )
        self.frame.evaluate("playFrames(1)")

    def reload(self):
        self.page.reload()
        self.wait()

    @property
    def error(self):
        return self.frame.text_content("#error")

    def play(self, frames=1):
        self.frame.evaluate(f"playFrames({frames})")
        assert not self.error, self.error

    def python(self, expression):
        """Its value among the game's globals, through JSON."""
        code = f"__import__('json').dumps(eval({expression!r}, vars(__import__('sys').modules['__main__'])))"
        return json.loads(self.frame.evaluate("(code) => python.runPython(code)", code))

    def canvas(self):
        address = self.frame.evaluate("document.querySelector('canvas').toDataURL()")
        return pixels_of(base64.b64decode(address.partition(",")[2]))


def pixels_of(png):
    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))
