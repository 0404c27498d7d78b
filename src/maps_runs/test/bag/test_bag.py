import contextlib
import dataclasses
import os
import random
import shutil
import sqlite3
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import CompressionFormat, CompressionMode, Reader, StoragePlugin, Writer

from maps_core.errors import UserError
from maps_core.looks import Look, Sample
from maps_runs.bag import conversions, topics
from maps_runs.bag.assembly import OPEN_LOOKS
from maps_runs.bag.repair import repair_bag
from maps_runs.bag.schemas import typestore
from maps_runs.bag.storage import mcap_summary
from maps_runs.bag.writer import BagWriter
from maps_runs.run import create_run, open_run


def assert_same(read, written):
    assert [sample.outcome for sample in read] == [sample.outcome for sample in written]
    for one, other in zip(read, written, strict=True):
        for name, capture in other.captures.items():
            np.testing.assert_array_equal(one.captures[name].reading, capture.reading, strict=True)
            assert dataclasses.replace(one.captures[name], reading=None) == dataclasses.replace(
                capture, reading=None
            )


def outcomes_by_rosbags(bag):
    with AnyReader([bag]) as reader:
        decoded = [(c.topic, reader.deserialize(data, c.msgtype)) for c, _, data in reader.messages()]
    return [message.look.sample for topic, message in decoded if topic == topics.OUTCOME]


def rewritten(run, path, storage=StoragePlugin.SQLITE3, mode=CompressionMode.NONE, change=lambda rows: rows):
    with Reader(run.bag) as reader:
        rows = [(c.topic, c.msgtype, data) for c, _, data in reader.messages()]
    chatter = typestore().serialize_cdr(typestore().types["std_msgs/msg/String"]("hi"), "std_msgs/msg/String")
    rows = [("/chatter", "std_msgs/msg/String", chatter), *change(rows)]
    writer = Writer(path, version=9, storage_plugin=storage)
    writer.set_compression(mode, CompressionFormat.ZSTD)
    with writer:
        kinds = {topic: kind for topic, kind, _ in rows}
        connections = {t: writer.add_connection(t, kind, typestore=typestore()) for t, kind in kinds.items()}
        for stamp, (topic, _, data) in enumerate(rows):
            writer.write(connections[topic], stamp, data)
    return path


def test_samples_come_back_exactly_across_split_files(record, samples, monkeypatch):
    monkeypatch.setattr("maps_runs.bag.writer.SAMPLES_PER_FILE", 1)
    run = record()
    assert len(list(run.bag.glob("*.mcap"))) == len(samples)
    assert_same(list(open_run(run.folder).samples()), samples)
    assert outcomes_by_rosbags(run.bag) == list(range(1, len(samples) + 1))


@pytest.mark.parametrize("storage", StoragePlugin)
@pytest.mark.parametrize("mode", [CompressionMode.NONE, CompressionMode.FILE, CompressionMode.MESSAGE])
def test_any_rosbag2_of_our_topics_opens_with_no_other_file(record, samples, tmp_path, storage, mode):
    run = record()
    bare = open_run(rewritten(run, tmp_path / "día 1", storage, mode))
    assert bare.settings == run.settings
    assert_same(list(bare.samples()), samples)


def test_the_order_of_arrival_does_not_matter(record, samples, tmp_path):
    bag = rewritten(record(), tmp_path / "bag2", change=lambda rows: random.Random(1).sample(rows, len(rows)))
    assert_same(list(open_run(bag).samples()), samples)


def test_a_reading_that_another_recorder_lost_makes_its_agent_absent(record, samples, tmp_path):
    def lose(rows):
        lost = next(row for row in rows if row[0] == "/maps/gpr/trace")
        return [row for row in rows if row is not lost]

    read = list(open_run(rewritten(record(), tmp_path / "bag2", change=lose)).samples())
    assert [sample.outcome.look.sample for sample in read] == list(range(1, len(samples) + 1))
    assert "gpr" not in read[0].captures
    assert "gpr" not in read[0].outcome.opinions


@pytest.fixture(scope="module")
def whole(record):
    return record()


@given(st.floats(0, 1), st.sampled_from([b"", b"\0" * 4096, b"\xff" * 100]))
def test_a_bag_cut_anywhere_keeps_what_came_before(whole, samples, share, rubbish):
    run = dataclasses.replace(whole, bag=whole.folder / "cut")
    shutil.rmtree(run.bag, ignore_errors=True)
    run.bag.mkdir()
    content = (whole.bag / "bag_0.mcap").read_bytes()
    kept = content[: int(share * (len(content) - 1))] + rubbish
    (run.bag / "bag_0.mcap").write_bytes(kept)

    read = list(run.samples())
    assert_same(read, samples[: len(read)])
    assert len(read) >= int(share * len(samples)) - 2

    repair_bag(run.bag)
    assert [path.read_bytes() for path in run.bag.glob("*.cut")] == [kept]
    with BagWriter(run.bag, run.rig, run.settings.text) as bag:
        for sample in samples[len(read) :]:
            bag.write_sample("resumed", sample)
    assert_same(list(run.samples()), samples)
    assert len(outcomes_by_rosbags(run.bag)) == len(samples)


@given(st.floats(0, 1), st.integers(1, 255))
def test_a_flipped_byte_never_gives_a_wrong_sample(whole, samples, share, flip):
    run = dataclasses.replace(whole, bag=whole.folder / "flipped")
    run.bag.mkdir(exist_ok=True)
    content = bytearray((whole.bag / "bag_0.mcap").read_bytes())
    content[int(share * (len(content) - 1))] ^= flip
    (run.bag / "bag_0.mcap").write_bytes(content)
    read = list(run.samples())
    assert_same(read, [samples[sample.outcome.look.sample - 1] for sample in read])


def test_two_writers_cannot_share_a_bag(record):
    run = record()
    with BagWriter(run.bag, run.rig, run.settings.text), pytest.raises(UserError, match="still recording"):
        repair_bag(run.bag)


def test_what_is_not_a_run_is_named(record, tmp_path):
    with pytest.raises(UserError, match="not a run or a readable rosbag2"):
        open_run(tmp_path)
    with pytest.raises(UserError, match="lacks /maps/run"):
        open_run(rewritten(record(), tmp_path / "other", change=lambda rows: []))


@pytest.fixture(scope="module")
def long(whole, samples, tmp_path_factory):
    """A run with more looks than the reader keeps open, and its samples."""
    run = create_run(tmp_path_factory.mktemp("long"), whole.settings, {}, None)
    many = [
        Sample(
            dataclasses.replace(samples[0].outcome, look=Look(number, 0.0, 0.0)),
            {name: dataclasses.replace(each, stamp=number) for name, each in samples[0].captures.items()},
        )
        for number in range(1, 3 * OPEN_LOOKS)
    ]
    with BagWriter(run.bag, run.rig, run.settings.text) as bag:
        for sample in many:
            bag.write_sample("run", sample)
    return run, many


def losing(topic, which):
    def lose(rows):
        lost = {id(row) for row in [row for row in rows if row[0] == topic][which]}
        return [row for row in rows if id(row) not in lost]

    return lose


@pytest.mark.parametrize("step", [1, 100])
@pytest.mark.parametrize(("topic", "agent"), [("/maps/gpr/trace", "gpr"), ("/maps/colour/image", "colour")])
def test_only_a_missing_reading_is_absent(long, tmp_path, topic, agent, step):
    run, many = long
    read = list(open_run(rewritten(run, tmp_path / "b", change=losing(topic, np.s_[::step]))).samples())
    everyone = set(run.rig.names)
    assert [set(each.captures) for each in read] == [
        everyone if number % step else everyone - {agent} for number in range(len(many))
    ]


@pytest.mark.parametrize("which", [np.s_[:], np.s_[::50]], ids=["all", "some"])
@pytest.mark.parametrize("topic", [topics.OPINIONS, topics.DECISIONS, topics.OUTCOME, topics.LOOK])
def test_no_reading_is_lost_with_another_message(long, tmp_path, topic, which):
    run, many = long
    damaged = open_run(rewritten(run, tmp_path / "b", change=losing(topic, which)))
    for read in damaged.samples(), damaged.samples(opinions=False):
        assert [(each.outcome.look, set(each.captures)) for each in read] == [
            (each.outcome.look, set(each.captures)) for each in many
        ]


def test_an_invalid_message_costs_only_itself(whole, samples, tmp_path, caplog):
    def spoil(rows):
        first = next(row for row in rows if row[0] == "/maps/gpr/trace")
        return [(*row[:2], row[2][:9]) if row is first else row for row in rows]

    first, *rest = open_run(rewritten(whole, tmp_path / "b", change=spoil)).samples()
    assert set(first.captures) == set(whole.rig.names) - {"gpr"}
    assert_same(rest, samples[1:])
    assert "/maps/gpr/trace is not a valid" in caplog.text


@pytest.mark.parametrize("metadata", [None, "rosbag2_bagfile_information: {vers"])
@pytest.mark.parametrize("storage", StoragePlugin)
@pytest.mark.parametrize("mode", [CompressionMode.NONE, CompressionMode.FILE, CompressionMode.MESSAGE])
def test_a_bag_needs_no_metadata(whole, samples, tmp_path, storage, mode, metadata):
    bag = rewritten(whole, tmp_path / "b", storage, mode).rename(tmp_path / "what?#1")
    (bag / "metadata.yaml").unlink()
    (file,) = bag.iterdir()
    if metadata:
        (bag / "metadata.yaml").write_text(metadata)
    assert_same(list(open_run(bag).samples()), samples)
    assert_same(list(open_run(file).samples()), samples)


@pytest.mark.parametrize("mode", [CompressionMode.NONE, CompressionMode.FILE])
def test_a_database_that_is_cut_short_keeps_what_came_before(long, tmp_path, mode):
    run, many = long
    (file,) = rewritten(run, tmp_path / "b", mode=mode).glob("*.db3*")
    os.truncate(file, int(0.8 * file.stat().st_size))
    read = list(open_run(file.parent).samples())
    assert len(read) > len(many) / 3
    assert_same(read[:-1], many[: len(read) - 1])


def test_what_a_killed_recorder_left_in_a_write_ahead_log_is_read(whole, samples, tmp_path):
    (file,) = rewritten(whole, tmp_path / "b").glob("*.db3")
    with contextlib.closing(sqlite3.connect(file, isolation_level=None)) as database:
        rows = database.execute("SELECT * FROM messages").fetchall()
        database.execute("DELETE FROM messages")
        database.executescript("PRAGMA journal_mode = WAL; BEGIN")
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
        database.execute("COMMIT")
        killed = shutil.copytree(file.parent, tmp_path / "killed")
    before = {path: path.read_bytes() for path in killed.iterdir()}
    assert_same(list(open_run(killed).samples()), samples)
    assert {path: path.read_bytes() for path in killed.iterdir()} == before


@pytest.mark.parametrize("finished", [True, False])
@pytest.mark.parametrize("offset", [8, 80], ids=["length", "content"])
def test_a_damaged_chunk_costs_only_its_own_look(record, samples, finished, offset):
    run = record()
    file, lost = run.bag / "bag_0.mcap", 1 if finished else 5  # the first look's chunk declares the topics
    content = bytearray(file.read_bytes())
    content[mcap_summary(file).chunk_indexes[lost].chunk_start_offset + offset] ^= 0x55
    file.write_bytes(content if finished else content[:-100])
    assert_same(list(run.samples()), samples[: lost - 1] + samples[lost:])


@pytest.mark.parametrize("back", [12, 24, 33, 200])
def test_a_corrupt_footer_loses_nothing_and_the_bag_takes_more(record, samples, back):
    run = record()
    file = run.bag / "bag_0.mcap"
    content = bytearray(file.read_bytes())
    content[-back - 16 : -back + 4] = b"\xff" * 20
    file.write_bytes(content)
    (run.bag / "metadata.yaml").unlink()
    assert_same(list(run.samples()), samples)
    with BagWriter(run.bag, run.rig, run.settings.text):
        pass
    assert outcomes_by_rosbags(run.bag) == list(range(1, len(samples) + 1))


@pytest.mark.parametrize("share", [None, 0, 0.5])
def test_the_bag_stands_in_for_a_run_json_that_is_cut_or_missing(record, share):
    run = record()
    path = run.folder / "run.json"
    path.unlink() if share is None else os.truncate(path, int(share * path.stat().st_size))
    assert open_run(run.folder) == run
    shutil.rmtree(run.bag)
    run.bag.mkdir()
    with pytest.raises(UserError, match=r"run.json is (cut short|missing).*restore it"):
        open_run(run.folder)


def test_a_recall_gives_back_each_capture_whole(samples, whole):
    page = [
        (each.outcome.look, dataclasses.replace(each.captures["spot"], uncalibrated=True)) for each in samples
    ]
    response = SimpleNamespace(looks=[], captures=[], images=[], temperatures=[], traces=[])
    encoder = conversions.Encoder(typestore().types.__getitem__, lambda array: array)
    assert conversions.recalled(encoder.recall(response, whole.rig.agent("spot"), page)) == page


def test_two_surveys_in_one_bag_are_refused(record):
    run, other = record(), record()
    shutil.copy(other.bag / "bag_0.mcap", run.bag / "bag_1.mcap")
    with pytest.raises(UserError, match="mixes two surveys"):
        list(run.samples())
