"""Saves a file of conda-forge in the current folder. It runs as a program, so that Ctrl-C can end it."""

import asyncio
import os
import re
import sys
from contextlib import suppress
from pathlib import Path
from urllib.request import urlretrieve

import rattler
from rattler.package_streaming import download_to_path


def mirror() -> str | None:
    """Where conda's settings say that its channels are. rattler reads only those of pixi."""
    settings: dict[str, str] = {}
    for file in (Path.home() / ".condarc", os.environ.get("CONDARC", "")):
        with suppress(OSError):
            text = Path(file).read_text("utf-8-sig", "replace")
            settings |= re.findall(r"^ *(channel_alias|conda-forge): *[\"']?([^\s\"']+)", text, re.MULTILINE)
    return settings.get("conda-forge") or os.environ.get("CONDA_CHANNEL_ALIAS", settings.get("channel_alias"))


def download(file: str) -> None:
    """Only headers are wanted of it, so the package for Linux serves on every system."""
    channel = rattler.Channel("conda-forge", rattler.ChannelConfig(alias) if (alias := mirror()) else None)
    address = f"{channel.base_url}linux-64/{file}"
    if address.startswith("file:"):
        urlretrieve(address, file)
    else:
        client = rattler.Client.from_config(rattler.Config.load_from_default_locations("pixi"))
        asyncio.run(download_to_path(client, address, Path(file).absolute()))


if __name__ == "__main__":
    try:
        download(sys.argv[1])
    except Exception as error:  # rattler's errors have no common class
        print(f"conda-forge: {error}", flush=True)
        os._exit(1)
    os._exit(0)  # rattler's threads may crash a Python that shuts down so soon
