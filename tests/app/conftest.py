import pytest


@pytest.fixture
def slot(tmp_path):
    return tmp_path / "slot.esw"
