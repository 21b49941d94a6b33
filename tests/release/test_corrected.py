from tests.release.corrected import new_world, play
from tests.release.games import PINNED


def test_a_recording_of_results_that_were_corrected_still_matches(tmp_path):
    old, new = new_world(tmp_path), new_world(tmp_path)
    assert old.replay_input(PINNED / "corrected.input.json")
    with new.record_input(tmp_path / "new.json"):
        play(new)
    assert new.state_hash() != old.state_hash()
    assert new_world(tmp_path).replay_input(tmp_path / "new.json")
