"""Run by pack.mjs: turns the standard library and the packages into bytecode, for a quicker start."""

import sys

import compression.zstd  # type: ignore[import-not-found]  # noqa: F401

AT_START = {name.partition(".")[0] for name in sys.modules}
"""What Pyodide needs before python.js can unpack the rest, which is compressed as a whole."""


def bytecode(place: str, data: bytes) -> tuple[str, bytes]:
    import importlib.util
    import marshal

    if not place.endswith(".py"):
        return place, data
    # Docstrings are dropped for their size, but that drops assertions too.
    is_whole = "pyodide/" in place or (place.startswith("ecs_sprites/") and b" assert " in data)
    code = compile(data, place, "exec", dont_inherit=True, optimize=0 if is_whole else 2)
    return place + "c", importlib.util.MAGIC_NUMBER + bytes(12) + marshal.dumps(code)


def main() -> None:
    import io
    import json
    import marshal
    import zipfile

    import disk  # type: ignore[import-not-found]

    job, first = json.loads(disk.job), io.BytesIO()
    files = dict(bytecode(place, disk.read(path).to_bytes()) for place, path in job["files"].items())
    with (
        zipfile.ZipFile("/lib/python314.zip") as old,
        zipfile.ZipFile(first, "w", zipfile.ZIP_DEFLATED) as new,
    ):
        for place in (each for each in old.namelist() if not each.endswith("/")):
            if place.partition("/")[0].removesuffix(".py") in AT_START:
                new.writestr(*bytecode(place, old.read(place)))
            else:
                files.update([bytecode(place, old.read(place))])
    disk.write("python_stdlib.zip", first.getvalue())
    disk.writeCompressed("libraries.bin", marshal.dumps(files))
    modules = {*AT_START, *sys.builtin_module_names, *(x.split("/")[0].split(".")[0] for x in files)}
    facts = {
        "version": job["version"],
        "lock": {"info": json.loads(disk.lock)["info"], "packages": {}},
        "modules": sorted(modules - set(job["stand_ins"]) | {"uharfbuzz"}),
    }
    disk.write("runtime.json", json.dumps(facts).encode())


main()
