"""Compile the kernels in place: `python tools/build_kernels.py`. It needs Cython and a C compiler.

Binaries are kept in build/kernels under a hash of all that they are made from, so only what changed is built.
"""

from __future__ import annotations

import filecmp
import hashlib
import importlib.metadata
import importlib.util
import json
import os
import runpy
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PACKAGE = ROOT / "ecs_sprites"
CACHE = ROOT / "build" / "kernels"
# Importing the package would refuse an unbuilt checkout.
SOURCES = runpy.run_path(str(PACKAGE / "kernels" / "sources.py"))
ZIG = [sys.executable, "-m", "ziglang"]
WINDOWS_HEADER = Path(__file__).with_name("windows.h")

AVX2 = "-mavx2 -mbmi -mbmi2 -mpopcnt"
WINDOWS_LINK = "-dynamic -mcpu=baseline -OReleaseFast -fstrip -fcompiler-rt -fentry=start_library"
CHECKS = "-O1 -g -fsanitize=undefined,float-cast-overflow -fno-sanitize-recover=all"
MODES = {"fast": "-O2 -g0 -DNDEBUG", "checked": CHECKS, "sanitized": f"{CHECKS} -fsanitize=address"}


class BuildError(Exception):
    """The message is all that the user needs."""


def system_compiler() -> list[str] | None:
    """CC, or else the first usual compiler, if it works. Windows always gets zig, which takes gcc's flags."""
    names = [os.environ["CC"]] if os.environ.get("CC") else ["cc", "gcc", "clang"]
    for command in map(shlex.split, names if os.name != "nt" else []):
        if shutil.which(command[0]):
            trial = [*command, "-fsyntax-only", "-x", "c", "-"]
            if subprocess.run(trial, input=b"#include <stdlib.h>\n", capture_output=True).returncode == 0:
                return command
    return None


def python_headers(windows_python: str | None) -> Path:
    """The folder with Python.h."""
    folder = Path(windows_python, "include") if windows_python else Path(sysconfig.get_path("include"))
    if not (folder / "Python.h").is_file():
        version = sysconfig.get_python_version()
        raise BuildError(
            f"Python.h is not in {folder}: install python{version}-dev (Debian, Ubuntu) "
            f"or python{version}-devel (Fedora), and try again."
        )
    return folder


class Build:
    """For this machine; or for zig's `target`, which for Windows needs the folder of a Python for Windows."""

    def __init__(self, target: str | None = None, windows_python: str | None = None) -> None:
        self.mode = SOURCES["mode"]()
        if self.mode not in MODES:
            raise BuildError(f"ECS_SPRITES_BUILD must be one of {', '.join(MODES)}, not {self.mode!r}.")
        if sysconfig.get_config_var("Py_GIL_DISABLED"):
            raise BuildError("The kernels use Python's stable ABI, which a free-threaded Python lacks.")
        headers = python_headers(windows_python)
        platform = target or sysconfig.get_platform()
        machine = platform if sys.platform != "darwin" else os.uname().machine  # not "universal2"
        self.has_avx2 = "x86_64" in machine or "amd64" in machine
        compiler = None if target else system_compiler()
        if compiler is None:
            if not importlib.util.find_spec("ziglang"):
                raise BuildError("There is no C compiler: `pip install ziglang` gives one.")
            if platform.startswith("win"):  # a Python for x86 may be running on Arm
                target = {"win-amd64": "x86_64", "win-arm64": "aarch64"}.get(platform, "x86") + "-windows-gnu"
            # Left alone, zig would use every instruction of the processor that it runs on.
            compiler = [*ZIG, "cc", "-mcpu=baseline", *(["-target", target] if target else [])]
        self.command = [*compiler, "-shared", *SOURCES["FLAGS"], *MODES[self.mode].split(), f"-I{headers}"]
        self.suffix, self.libraries = ".abi3.so", ["-lm"]
        self.linker: list[str] = []
        """Where linking is a command of its own."""
        if target and "windows" in target:
            self.suffix, self.libraries = ".pyd", [str(headers.parent / "libs" / "python3.lib"), "-lucrtbase"]
            self.command += ["-c", "-include", str(WINDOWS_HEADER)]
            self.command.remove("-shared")
            self.linker = [*ZIG, "build-lib", "-target", target, *WINDOWS_LINK.split()]
        elif sys.platform == "darwin" and not target:
            self.libraries = ["-undefined", "dynamic_lookup"]
        else:
            self.command += ["-pipe", "-fno-plt"]  # in the stable ABI, even counting a reference is a call
        self.texts: dict[str, bytes] = SOURCES["read"](str(PACKAGE))
        self.modules: dict[str, dict[str, bytes]] = SOURCES["modules"](self.texts)

    def files(self) -> dict[str, Path]:
        """Compile what is not in the cache. Gives each file by its path in the package."""
        CACHE.mkdir(parents=True, exist_ok=True)
        folders = {name: self._folder(name) for name in self.modules}
        missing = [name for name, folder in folders.items() if not folder.is_dir()]
        cores = min(os.cpu_count() or 1, 8)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch, ThreadPoolExecutor(cores) as pool:
            outs = {name: Path(scratch, name) for name in missing}
            shares = [{name: outs[name] for name in missing[first::cores]} for first in range(cores)]
            translating = {pool.submit(self._translate, share): share for share in shares if share}
            compiling = []
            for done in as_completed(translating):
                done.result()
                compiling += [pool.submit(self._compile, *each) for each in translating[done].items()]
            for done in compiling:
                done.result()
        files = {
            (Path(name).parent / path.relative_to(folder)).as_posix(): path
            for name, folder in folders.items()
            for path in folder.rglob(f"*{self.suffix}")
        }
        text = SOURCES["stamp"](self.texts).encode()
        stamp = CACHE / f"{hashlib.sha256(text).hexdigest()[:16]}.txt"
        stamp.write_bytes(text)
        return files | {SOURCES["STAMP"]: stamp}

    def in_place(self) -> None:
        """Put the binaries beside their sources, and remove those whose source has gone."""
        files = {PACKAGE / name: path for name, path in self.files().items()}
        for old in set(PACKAGE.rglob(f"*{self.suffix}")) - set(files):
            old.unlink()
        for place, path in files.items():
            if not (place.exists() and filecmp.cmp(path, place, shallow=False)):
                place.parent.mkdir(exist_ok=True)
                place.unlink(missing_ok=True)  # writing over it would crash a program that has it loaded
                shutil.copy(path, place)

    def _folder(self, name: str) -> Path:
        tools = [each.read_bytes() for each in (Path(__file__), WINDOWS_HEADER)]
        recipe = (importlib.metadata.version("Cython"), tools, self.command, SOURCES["cython_job"](name, ""))
        digest = hashlib.sha256(repr((recipe, self.modules[name])).encode()).hexdigest()
        return CACHE / f"{Path(name).stem}-{digest[:16]}"

    def _translate(self, outs: dict[str, Path]) -> None:
        """Write each kernel's C into its folder."""
        jobs = []
        for name, out in outs.items():
            print(f"Compiling {name}\n", end="", flush=True)
            out.mkdir(parents=True)
            jobs.append(SOURCES["cython_job"](name, str(out / f"{Path(name).stem}.c"), self.mode != "fast"))
        _run([sys.executable, "-c", SOURCES["CYTHON"]], json.dumps(jobs))

    def _compile(self, name: str, out: Path) -> None:
        stem, inputs, builds = Path(name).stem, self.modules[name], {out: ""}
        if name == SOURCES["SHARED"]:
            builds[out] = "-O1"  # it has no loops of ours
        elif SOURCES["is_vectorised"](name, inputs):
            effort = "-O3" if self.mode == "fast" else ""
            # Few processors lack AVX2, and their build takes half the time with -O1.
            builds = {out: "-O1", out / "avx2": f"{effort} {AVX2}"} if self.has_avx2 else {out: effort}
        for place, flags in builds.items():
            place.mkdir(exist_ok=True)
            code, binary = out / f"{stem}.c", place / f"{stem}{self.suffix}"
            command: list[str | Path] = [
                *self.command,
                *flags.split(),
                *SOURCES["include_flags"](inputs),
                code,
            ]
            if self.linker:
                _run([*command, "-o", place / "code.obj"])
                _run([*self.linker, place / "code.obj", *self.libraries, f"-femit-bin={binary}"])
            else:
                _run([*command, *self.libraries, "-o", binary])
        if not self._folder(name).is_dir():  # another build may have been quicker
            out.rename(self._folder(name))


def _run(command: list[str | Path], given: str = "") -> None:
    done = subprocess.run(
        command, input=given.encode(), cwd=ROOT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
    )
    output = done.stdout.decode(errors="replace")
    if done.returncode:
        raise BuildError(f"{output}\nThis failed: {shlex.join(map(str, command))}")
    print(output, end="", file=sys.stderr)


if __name__ == "__main__":
    try:
        Build().in_place()
    except BuildError as error:
        sys.exit(str(error))
