"""Writing a sprite as an atlas, without harm to any file that is not an earlier one."""

import itertools
import os
import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from ecs_sprites.assets.packing.atlas import Atlas, pack
from ecs_sprites.assets.packing.documents import describe_pages, encode_document, encode_page, origin_of
from ecs_sprites.assets.sprite import SpriteDef
from ecs_sprites.atomic import replace_together
from ecs_sprites.errors import FileError, InvalidValueError

_PACKED = 0.5  # how far through the work packing ends, for `progress`


def save_atlas(
    sprite: SpriteDef,
    path: str | os.PathLike[str],
    *,
    force: bool = False,
    protect: Iterable[str | os.PathLike[str]] = (),
    progress: Callable[[float], object] | None = None,
    **options: Any,
) -> Atlas:
    """Pack a sprite into ``NAME.json`` and ``NAME.png``, then ``NAME-1.json`` and so on, for `load_sprite`.

    `options` are those of `pack`. All the files are written, or none. One that is there already is replaced
    only if it is an unedited part of an earlier atlas, or with `force`; one in `protect` never is.
    """
    if not isinstance(sprite, SpriteDef):
        raise InvalidValueError("expected a SpriteDef, as load_sprite gives", key=("sprite",))
    files = AtlasFiles(path)
    report = progress or (lambda share: None)
    inputs = {_identity(file) for file in protect} - {None}
    files.check_free(0, inputs, force)
    labels = [f"{frame.name} (frame {number})" for number, frame in enumerate(sprite.frames)]
    atlas = pack(
        dict(zip(labels, sprite.frames, strict=True)),
        progress=lambda share: report(share * _PACKED),
        **options,
    )
    atlas = Atlas(atlas.pages, dict(enumerate(atlas.regions.values())), atlas.fill)
    pages = [files.of_page(page) for page in range(len(atlas.pages))]
    for page in range(1, len(pages)):
        files.check_free(page, inputs, force)

    documents = describe_pages(sprite, atlas, [(text.name, image.name) for text, image in pages])
    contents = {}
    # The first page's JSON goes last, as that is the file that programs open and watch.
    for page, (text, image) in reversed(list(enumerate(pages))):
        contents[image] = encode_page(atlas.pages[page], page)
        contents[text] = encode_document(documents[page], page)
        report(1 - (1 - _PACKED) * page / len(pages))
    files.make_folder()
    replace_together(contents)
    files.remove_pages_from(len(pages), inputs)
    return atlas


class AtlasFiles:
    """The files of the atlas at `path`. Their names come from that path alone, never from inside a file."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self._first = Path(path)
        if self._first.suffix.lower() != ".json" or "\0" in str(path):
            raise FileError("the name of an atlas must end in .json", file=os.fspath(path))
        self._name = re.compile(rf"{re.escape(self._first.stem)}(?:-([1-9][0-9]*))?\.(?:json|png)", re.I)

    def of_page(self, page: int) -> tuple[Path, Path]:
        """A page's JSON file and its image."""
        text = self._first.with_name(f"{self._first.stem}-{page}.json") if page else self._first
        return text, text.with_suffix(".png")

    def wrote(self, file: Path) -> bool:
        """Whether `file` came from an earlier run with this output, even if it was edited since."""
        named = self._name.fullmatch(file.name)
        if named is None:
            return False
        page = int(named[1] or 0)
        return any(
            _identity(own) == _identity(file) and origin_of(own, page) != "foreign"
            for own in self.of_page(page)
        )

    def check_free(self, page: int, inputs: Collection[object], force: bool) -> None:
        """Raise `FileError` unless both files of a page may be written."""
        for file in self.of_page(page):
            if not os.path.lexists(file):
                continue
            if _identity(file) in inputs:
                problem = "is one of the inputs, so it is never overwritten; choose another output name"
            elif os.path.exists(file) and not os.path.isfile(file):
                problem = "cannot write: it is not a regular file"
            elif force or (origin := origin_of(file, page)) == "ours":
                continue
            else:
                what = (
                    "has been edited since it was packed" if origin == "edited" else "is not from this atlas"
                )
                problem = f"exists and {what}; choose another output name, or replace it with --force"
            raise FileError(problem, file=os.fspath(file))

    def make_folder(self) -> None:
        """Make the folder that the files go in, if it is not there."""
        try:
            self._first.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            message = f"cannot make the folder: {error.strerror or error}"
            raise FileError(message, file=os.fspath(self._first.parent)) from error

    def remove_pages_from(self, first: int, inputs: Collection[object]) -> None:
        """Delete the unedited pages that an earlier, longer atlas left."""
        for page in itertools.count(first):
            present = [file for file in self.of_page(page) if os.path.lexists(file)]
            if not present:
                return
            for file in present:
                if _identity(file) not in inputs and origin_of(file, page) == "ours":
                    with suppress(OSError):
                        file.unlink()


def _identity(file: str | os.PathLike[str]) -> object:
    """The same for every path to one file, through links or in another case; None if there is no file."""
    try:
        status = os.stat(file)
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.normcase(os.path.realpath(file))
