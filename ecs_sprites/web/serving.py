"""A server for this machine alone, to try a built site on."""

import os
import threading
import webbrowser
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer


def serve(folder: Path) -> None:
    """Open the site in the user's browser, and serve it until Ctrl-C."""
    with open_server(folder) as server, suppress(KeyboardInterrupt):
        address = f"http://127.0.0.1:{server.server_address[1]}/"
        print(f"Serving it at {address} until you press Ctrl-C.", flush=True)
        # A browser in a terminal does not return, and would wait for the server for ever.
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        server.serve_forever()


def open_server(folder: Path) -> ThreadingTCPServer:
    """A server on the usual port if that is free, since a browser keeps its saves apart for each port."""
    handler = partial(_Handler, directory=str(folder.absolute()))
    try:
        return _Server(("127.0.0.1", 8000), handler)
    except OSError:
        return _Server(("127.0.0.1", 0), handler)


class _Server(ThreadingTCPServer):
    daemon_threads = True
    allow_reuse_address = os.name != "nt"  # there it would share a port that another program listens on


class _Handler(SimpleHTTPRequestHandler):
    # The registry of Windows may call a script plain text.
    extensions_map = {".js": "text/javascript"}  # noqa: RUF012

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, *_: object) -> None:
        pass
