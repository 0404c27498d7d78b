"""What the digs found is never lost."""

import json

import pytest

from maps_core.errors import UserError
from maps_runs.dig_log import DIG_LOG, Finding, read_digs, record_dig


def test_the_latest_entry_at_a_place_counts_and_the_earlier_ones_stay_in_the_file(record):
    run = record()
    record_dig(run, 0.1, 0.05, Finding.NO_MINE, "a root")
    record_dig(run, 0.2, 0.1, Finding.MINE)
    record_dig(run, 0.1002, 0.05, Finding.MINE, "under the root\n«PMA-2»")
    record_dig(run, 0.2, 0.1, Finding.NOT_DUG)
    assert [(d.x, d.found, d.note) for d in read_digs(run)] == [(0.1, "mine", "under the root\n«PMA-2»")]
    assert len(json.loads((run.folder / DIG_LOG).read_text())["digs"]) == 4


@pytest.mark.parametrize("text", ["", "[]", '{"format": 2, "digs": []}', '{"format": 1, "digs": [{"x": 0}]}'])
def test_a_log_that_cannot_be_read_is_not_written_over(record, text):
    run = record()
    (run.folder / DIG_LOG).write_text(text)
    with pytest.raises(UserError, match=r"digs\.json: damaged"):
        record_dig(run, 0, 0, Finding.MINE)
    assert (run.folder / DIG_LOG).read_text() == text
