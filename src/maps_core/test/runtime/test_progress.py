"""The time that is left in a survey."""

import pytest

from maps_core.runtime.progress import Pace, progress_text


def paced(*notes):
    """A `Pace` after these pairs of a time and a count of cells. None is a pause."""
    times = iter(note[0] for note in notes if note)
    pace = Pace(lambda: next(times))
    for note in notes:
        pace.note(note[1]) if note else pace.skip()
    return pace


def test_there_is_no_estimate_until_a_few_cells_have_been_timed():
    assert paced((0, 1), (2, 2)).seconds_for(100) is None
    assert paced((0, 1), (2, 1), (4, 1), (6, 1)).seconds_for(100) is None


def test_a_pause_and_the_cells_from_before_a_resume_do_not_count():
    pace = paced((0, 500), (2, 501), (4, 502), None, (900, 503), (902, 504))
    assert pace.seconds_for(100) == 200


def test_several_looks_at_each_cell_count_as_its_time():
    assert paced(*((second, 1 + second // 3) for second in range(10))).seconds_for(100) == 300


@pytest.mark.parametrize(
    ("seconds", "ending"),
    [
        (None, ""),
        (0, ""),
        (1, ", about 5 s left"),
        (58, ", about 1 min left"),
        (3590, ", about 1 h 0 min left"),
        (4830, ", about 1 h 20 min left"),
    ],
)
def test_the_time_left_is_rounded(seconds, ending):
    assert progress_text(7, 20, seconds) == f"7 of 20 cells{ending}"
