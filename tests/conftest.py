from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture
def samples():
    """Real files by other people, which are kept outside the project."""
    folder = ROOT.parent / "shared" / "samples"
    if not folder.is_dir():
        pytest.skip("the third-party sample files are not beside this checkout, in ../shared/samples")
    return folder
