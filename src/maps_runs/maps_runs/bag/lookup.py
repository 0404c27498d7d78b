"""Finds single looks in a run's own bag, without reading the rest of it.

Our writer stores the looks in order, each ending with its outcome. So a look is found by bisection: first
among the files, and then among one file's chunks.
"""

import bisect
import sys
from collections.abc import Callable, Collection, Iterable
from functools import cache, lru_cache, partial
from pathlib import Path

from maps_core.looks import Sample
from maps_runs.bag import topics
from maps_runs.bag.assembly import Assembler
from maps_runs.bag.reader import Decoder, read_samples
from maps_runs.bag.storage import Recorded, chunk_messages, chunk_table, mcap_files, mcap_messages
from maps_runs.run_settings import RunSettings

_KEPT_CHUNKS = 48


class SampleFinder:
    """It keeps what it has learned of the bag, so make a new one if the bag changes."""

    def __init__(self, bag: Path, settings: RunSettings, calibration: Path | None) -> None:
        """The arguments are those of `read_samples`."""
        self._rig, self._files = settings.rig, mcap_files(bag)
        self._read_all = partial(read_samples, bag, settings, calibration)
        self._decoder = Decoder(bag, settings, calibration)
        self._parts = topics.SAMPLE_TYPES | topics.reading_types(settings.rig)
        self._table = cache(chunk_table)
        self._chunk = lru_cache(_KEPT_CHUNKS)(self._read_chunk)
        self._first_in_file = cache(lambda number: self._first_look(mcap_messages(self._files[number])))
        self._first_in_chunk = cache(lambda path, number: self._first_look(self._chunk(path, number)))

    def samples(self, numbers: Collection[int]) -> list[Sample]:
        """Those of these looks that the bag holds, in order.

        A bag that is unfinished, damaged or in another layout cannot be bisected, and is read from its start.
        """
        found = {number: self._find(number) for number in sorted(numbers)}
        if missing := {number for number, sample in found.items() if sample is None}:
            for sample in self._read_all():
                if (number := sample.outcome.look.sample) in missing:
                    found[number] = sample
                if number >= max(missing):
                    break
        return [sample for sample in found.values() if sample]

    def _find(self, number: int) -> Sample | None:
        if (file := _holder(number, len(self._files), self._first_in_file)) < 0:
            return None
        path = self._files[file]
        if not (table := self._table(path)):
            return None
        last = _holder(number, len(table.starts), lambda chunk: self._first_in_chunk(path, chunk))
        assembler = Assembler(self._rig)
        for message in self._messages_of(number, path, last):
            if message.topic in self._parts and (decoded := self._decoder.decode(message)) is not None:
                assembler.add(message.topic, decoded)
        return next((each for _, each in assembler.take() if each.outcome.look.sample == number), None)

    def _messages_of(self, number: int, path: Path, chunk: int) -> list[Recorded]:
        """From just after the outcome before, to this look's, which is in `chunk`."""
        messages = self._chunk(path, chunk) if chunk >= 0 else []
        ends = [at for at, message in enumerate(messages) if message.topic == topics.OUTCOME]
        own = _holder(number, len(ends), lambda end: self._first_look([messages[ends[end]]]))
        if own < 0:
            return []
        if own:
            return messages[ends[own - 1] + 1 : ends[own] + 1]
        taken = messages[: ends[0] + 1]
        for earlier in range(chunk - 1, -1, -1):  # large readings, or imported ones, span chunks
            for message in reversed(self._chunk(path, earlier)):
                if message.topic == topics.OUTCOME:
                    return taken
                taken.insert(0, message)
        return taken

    def _read_chunk(self, path: Path, number: int) -> list[Recorded]:
        table = self._table(path)
        assert table
        return chunk_messages(path, table, number)

    def _first_look(self, messages: Iterable[Recorded]) -> int | None:
        outcomes = (self._decoder.decode(each) for each in messages if each.topic == topics.OUTCOME)
        return next((outcome.look.sample for outcome in outcomes if outcome), None)


def _holder(number: int, parts: int, first_look: Callable[[int], int | None]) -> int:
    """The last of the parts whose first look is not after this one, or -1. Some parts may have no look."""

    def next_look(part: int) -> int:
        firsts = map(first_look, range(part, parts))
        return next((first for first in firsts if first is not None), sys.maxsize)

    return bisect.bisect_right(range(parts), number, key=next_look) - 1
