"""A single look that is found by bisection is the one that reading the whole bag gives."""

import functools

import numpy as np
import pytest
from mcap.writer import Writer

from maps_runs.bag import lookup, mcap_file, writer
from maps_runs.bag.lookup import SampleFinder
from maps_runs.bag.writer import BagWriter


def same(found, expected):
    assert [each.outcome for each in found] == [each.outcome for each in expected]
    for one, other in zip(found, expected, strict=True):
        assert all(np.array_equal(one.captures[n].reading, c.reading) for n, c in other.captures.items())


@pytest.mark.parametrize(
    ("method", "chunk"),
    [("write_sample", 2**20), ("write_sample", 700), ("write_imported", 2**20), ("write_imported", 9000)],
)
def test_each_look_is_found_however_it_lies_among_files_and_chunks(
    record, samples, monkeypatch, method, chunk
):
    run = record()
    bag = run.folder / "other"
    monkeypatch.setattr(writer, "SAMPLES_PER_FILE", 4)
    monkeypatch.setattr(mcap_file, "Writer", functools.partial(Writer, chunk_size=chunk))
    for part in (samples[:6], [], samples[6:]):  # a resume that took no look leaves a file with none
        with BagWriter(bag, run.rig, run.settings.text) as file:
            for sample in part:
                getattr(file, method)("run", sample)
    monkeypatch.setattr(lookup, "read_samples", lambda *_: pytest.fail("the whole bag was read"))
    finder = SampleFinder(bag, run.settings, None)
    for sample in reversed(samples):
        same(finder.samples([sample.outcome.look.sample]), [sample])


def test_a_bag_that_is_cut_short_gives_the_looks_that_it_has(record, samples):
    run = record()
    path = run.bag / "bag_0.mcap"
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    same(SampleFinder(run.bag, run.settings, None).samples([3, 1, len(samples)]), [samples[0], samples[2]])
