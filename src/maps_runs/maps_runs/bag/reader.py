"""Reads the looks in any rosbag2 of our topics, whole or damaged. It never changes the bag."""

import heapq
import json
import logging
from collections import deque
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from maps_core.errors import UserError
from maps_core.io.settings import loads
from maps_core.looks import Sample
from maps_core.rig import Rig
from maps_runs.bag import topics
from maps_runs.bag.assembly import OPEN_LOOKS, Assembler
from maps_runs.bag.migration import Format1Decoder
from maps_runs.bag.schemas import typestore
from maps_runs.bag.storage import Recorded, messages
from maps_runs.run_settings import RunSettings


class Decoder:
    """Decodes one run's messages, in order. Each message on /maps/run gives the format of what follows."""

    def __init__(self, bag: Path, settings: RunSettings, calibration: Path | None) -> None:
        self.format = settings.format
        self._bag = bag
        self._kinds = topics.TYPES | topics.reading_types(settings.rig)
        self._format_1 = Format1Decoder(settings, calibration)
        self._survey = ""
        self._warned: set[str] = set()

    def note(self, message: Recorded) -> None:
        """Take in a run or calibration message, which says how the samples after it are decoded."""
        if message.topic == topics.RUN and (run := self.decode(message)):
            try:
                stored = json.loads(run.settings)
                survey, self.format = stored["id"], stored["format"]
            except (ValueError, KeyError, TypeError):
                return
            if self._survey not in ("", survey):
                raise UserError(f"{self._bag}: the bag mixes two surveys; record each into a bag of its own")
            self._survey = survey
        elif message.topic == topics.CALIBRATION and self.format == 1 and (part := self.decode(message)):
            self._format_1.note_calibration(part.data, self._bag)

    def decode(self, message: Recorded) -> Any:
        """The message in the current format, or None if it is invalid."""
        _check_kind(self._bag, message, self._kinds[message.topic])
        try:
            if self.format == 1:
                return self._format_1.decode(message.data, message.kind)
            return typestore().deserialize_cdr(message.data, message.kind)
        except Exception:  # damage surfaces as any error of the generated parser
            if message.topic not in self._warned:
                self._warned.add(message.topic)
                words = "%s: a message on %s is not a valid %s; it and any like it are left out"
                logging.getLogger(__name__).warning(words, self._bag, message.topic, message.kind)
            return None


def read_settings(bag: Path) -> RunSettings:
    """The run's settings, from the copy of run.json that the bag holds."""
    empty = True
    for message in _without_namespace(bag, [topics.RUN]):
        empty = False
        if message.topic == topics.RUN:
            _check_kind(bag, message, topics.TYPES[topics.RUN])
            try:
                run: Any = typestore().deserialize_cdr(message.data, message.kind)
            except Exception:  # a later file may hold it again
                continue
            return loads(RunSettings, run.settings, bag)
    if empty:
        raise UserError(f"{bag}: not a run or a readable rosbag2; name a run's folder")
    raise UserError(f"{bag}: the bag lacks {topics.RUN}, which holds the rig; record every /maps topic")


def read_samples(
    bag: Path, settings: RunSettings, calibration: Path | None, *, opinions: bool = True
) -> Iterator[Sample]:
    """Each finished look once, in order, without any agent whose reading the bag lacks.

    `calibration` is the run's calibration file, which only a bag of format 1 needs. It is quicker to leave
    the agents' `opinions` out.
    """
    seen: set[int] = set()  # a recorder that restarts may store the last sample again
    held: list[tuple[int, Sample]] = []  # for sorting: an incomplete sample comes late from the assembler
    for sample in _assemble(bag, settings.rig, Decoder(bag, settings, calibration), opinions):
        if (number := sample.outcome.look.sample) not in seen:
            seen.add(number)
            heapq.heappush(held, (number, sample))
        while len(held) > 2 * OPEN_LOOKS or (held and held[0][0] == len(seen) - len(held) + 1):
            yield heapq.heappop(held)[1]
    yield from (sample for _, sample in sorted(held))


def _assemble(bag: Path, rig: Rig, decoder: Decoder, opinions: bool) -> Iterator[Sample]:
    parts = topics.SAMPLE_TYPES | topics.reading_types(rig)
    if not opinions:
        del parts[topics.OPINIONS]
    # Only a look whose outcome was lost needs its request, so the requests are decoded only then.
    requests: deque[Recorded] = deque(maxlen=4 * OPEN_LOOKS)

    def request_of(key: tuple[str, int]) -> Any:
        looks = filter(None, map(decoder.decode, reversed(requests)))
        return next((look for look in looks if (look.run, look.sample) == key), None)

    assembler = Assembler(rig, request_of, opinions=opinions)
    for message in _without_namespace(bag, [*parts, topics.RUN, topics.LOOK, topics.CALIBRATION]):
        if message.topic in parts:
            if (decoded := decoder.decode(message)) is not None:
                assembler.add(message.topic, decoded)
            if message.topic == topics.OUTCOME or assembler.overfull:
                yield from (sample for _, sample in assembler.take())
        elif message.topic == topics.LOOK:
            requests.append(message)
        else:
            decoder.note(message)
    yield from (sample for _, sample in assembler.take(ended=True))


def _without_namespace(bag: Path, wanted: Collection[str]) -> Iterator[Recorded]:
    """Every message. `ros2 bag record` keeps a rig's namespace, which is taken off the `wanted` topics."""

    @cache
    def plain(topic: str) -> str:
        return max(filter(topic.endswith, wanted), key=len, default=topic)

    for message in messages(bag):
        topic = plain(message.topic)
        yield message if topic == message.topic else message._replace(topic=topic)


def _check_kind(bag: Path, message: Recorded, kind: str) -> None:
    if message.kind != kind:
        raise UserError(f"{bag}: {message.topic} holds {message.kind}, not {kind}; it is not a MAPS bag")
