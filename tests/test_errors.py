import copy
import pickle

import pytest

from ecs_sprites import errors

KINDS = [each for each in vars(errors).values() if isinstance(each, type) and issubclass(each, Exception)]
KINDS.remove(errors.EcsSpritesWarning)


def example(kind, text="bad"):
    if kind is errors.SceneError:
        return kind([example(errors.FileError, text), example(errors.LimitError, text)])
    return kind(text, key=(text, 0), file=text, line=3)


def parts(error):
    return type(error), str(error), [(e.key, e.file, e.line) for e in getattr(error, "errors", [error])]


@pytest.mark.parametrize("kind", KINDS)
def test_errors_survive_the_trip_from_a_worker(kind):
    error = example(kind)
    assert parts(pickle.loads(pickle.dumps(error))) == parts(copy.deepcopy(error)) == parts(error)
    for again in (kind(error), kind(str(error))):
        assert str(again) == str(pickle.loads(pickle.dumps(again))) == str(error)


@pytest.mark.parametrize("kind", KINDS)
def test_an_error_is_one_line_of_plain_text(kind):
    lines = str(example(kind, "é\x1b[2J\n\r\x9b\u2028\u202e")).splitlines()
    text = r"é\x1b[2J\n\r\x9b\u2028\u202e"
    assert lines == [f"{text}:3: {text}[0]: {text}"] * (2 if kind is errors.SceneError else 1)


def test_so_is_a_warning():
    assert str(errors.EcsSpritesWarning("a\x1b\nb")) == r"a\x1b\nb"
