"""The first build's downloads: from mirrors of the tests' own, and when they are interrupted."""

import hashlib
import io
import json
import os
import signal
import socket
import subprocess
import sys
import tarfile
import zipfile
from concurrent.futures import ThreadPoolExecutor

import pytest
import zstandard

from ecs_sprites.errors import EcsSpritesError
from ecs_sprites.web import downloads
from ecs_sprites.web.downloads import DOWNLOADS, Download, folder_of
from tests.web.browser import serving

PACKAGES = {
    "wheel": ("part==1.0", "simple/part/part-1.0-py3-none-any.whl"),
    "npm": ("part@1.0.0", "part-1.0.0.tgz"),
    "conda": ("part-1.0-0", "conda-forge/linux-64/part-1.0-0.conda"),
}


def fetch(name):
    """In a thread, as a build does. Playwright may have an event loop in this one."""
    with ThreadPoolExecutor() as pool:
        pool.submit(downloads.fetch, name).result()


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return file.getvalue()


def tarred(files, mode="w"):
    """It also has a link, as conda's Python has."""
    with tarfile.open(fileobj=(file := io.BytesIO()), mode=mode) as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.type = len(data), tarfile.REGTYPE if data else tarfile.SYMTYPE
            member.linkname = "" if data else "part.h"
            archive.addfile(member, io.BytesIO(data))
    return file.getvalue()


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """A folder with one package for each client, and its address. No setting of the machine counts."""
    for name in list(os.environ):
        if name.lower().startswith(("pip_", "npm_", "conda", "pixi", "xdg_")) or name.lower().endswith(
            "proxy"
        ):
            monkeypatch.delenv(name)
    settings = {"HOME": tmp_path, "PIP_CONFIG_FILE": os.devnull, "ECS_SPRITES_CACHE": tmp_path / "cache"}
    for name, value in {**settings, "PIP_DISABLE_PIP_VERSION_CHECK": 1}.items():
        monkeypatch.setenv(name, str(value))
    about = {"name": "part", "version": "1.0.0"}
    facts = {"METADATA": "Metadata-Version: 2.1\nName: part\nVersion: 1.0\n", "WHEEL": "Wheel-Version: 1.0\n"}
    parts = {"pkg": {"part.h": b"ours", "link.h": b""}, "info": {"info/index.json": b"{}"}}
    contents = {
        "wheel": zipped({"part.h": "ours", **{f"part-1.0.dist-info/{x}": facts[x] for x in facts}}),
        "npm": tarred(
            {"package/part.h": b"ours", "package/package.json": json.dumps(about).encode()}, "w:gz"
        ),
        "conda": zipped({f"{x}-part-1.0-0.tar.zst": zstandard.compress(tarred(parts[x])) for x in parts}),
    }
    folder = tmp_path / "mirror"
    for client, (spec, place) in PACKAGES.items():
        (folder / place).parent.mkdir(parents=True, exist_ok=True)
        (folder / place).write_bytes(contents[client])
        monkeypatch.setitem(
            DOWNLOADS, client, Download(client, spec, hashlib.sha256(contents[client]).hexdigest())
        )
    with serving(folder) as address:
        version = {**about, "dist": {"tarball": f"{address}part-1.0.0.tgz"}}
        (folder / "part").write_text(json.dumps({"name": "part", "versions": {"1.0.0": version}}))
        yield {"address": address, "folder": folder, "uri": folder.as_uri()}


@pytest.mark.parametrize(
    ("client", "setting", "value"),
    [
        ("wheel", "PIP_INDEX_URL", "{address}simple"),
        ("wheel", "PIP_FIND_LINKS", "{folder}/simple/part"),
        ("npm", ".npmrc", "registry={address}"),
        ("conda", "CONDA_CHANNEL_ALIAS", "{address}"),
        ("conda", "CONDA_CHANNEL_ALIAS", "{uri}"),
        ("conda", ".condarc", "channels:\n  - conda-forge\nchannel_alias: {address}  # ours\n"),
        ("conda", ".condarc", "custom_channels:\r\n  conda-forge: '{address}'\r\n"),
    ],
)
def test_each_client_follows_its_own_settings(mirror, tmp_path, monkeypatch, client, setting, value):
    if setting.startswith("."):
        (tmp_path / setting).write_bytes(value.format(**mirror).encode())
    else:
        monkeypatch.setenv(setting, value.format(**mirror))
    monkeypatch.setenv("PIP_NO_INDEX", str(int(setting != "PIP_INDEX_URL")))
    fetch(client)
    assert (folder_of(client) / "part.h").read_text() == "ours" and not any(tmp_path.glob("cache/**/link.h"))


@pytest.mark.parametrize("client", ["wheel", "conda"])
def test_a_file_with_another_checksum_is_refused(mirror, tmp_path, monkeypatch, client):
    monkeypatch.setenv("PIP_INDEX_URL", mirror["address"] + "simple")
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", mirror["address"])
    with open(mirror["folder"] / PACKAGES[client][1], "ab") as file:
        file.write(b"\0")
    with pytest.raises(EcsSpritesError, match="part"):
        fetch(client)
    assert list((tmp_path / "cache/web").iterdir()) == []


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_first_build_leaves_nothing_behind(mirror, tmp_path, monkeypatch, stop):
    (tmp_path / "game.py").write_text("")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        names = "PIP_INDEX_URL", "npm_config_registry", "CONDA_CHANNEL_ALIAS"
        with subprocess.Popen(
            [sys.executable, "-m", "ecs_sprites", "build", "game.py", "--web"],
            cwd=tmp_path,
            env=os.environ | dict.fromkeys(names, f"http://127.0.0.1:{silent.getsockname()[1]}/"),
            stderr=subprocess.PIPE,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as build:
            try:
                silent.settimeout(120)
                with silent.accept()[0]:
                    os.killpg(build.pid, stop)
                    said = build.communicate(timeout=60)[1]
            finally:
                build.kill()
    assert (said.strip(), bool(os.listdir(tmp_path / "cache/web"))) in ((b"interrupted", False), (b"", True))
    monkeypatch.setenv("CONDA_CHANNEL_ALIAS", mirror["uri"])
    fetch("conda")
    assert os.listdir(tmp_path / "cache/web") == ["downloads"] and not (tmp_path / "dist").exists()
