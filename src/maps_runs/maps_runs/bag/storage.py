"""Reads the serialised messages in a rosbag2's files, skipping any damage. It never changes a file.

It needs no metadata.yaml, which a recorder writes only when it ends cleanly.
"""

import contextlib
import io
import logging
import mmap
import re
import shutil
import sqlite3
import struct
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO, NamedTuple

import zstandard
from mcap.data_stream import ReadDataStream
from mcap.opcode import Opcode
from mcap.reader import SeekingReader
from mcap.records import Channel, Chunk, McapRecord, Message, Schema
from mcap.stream_reader import breakup_chunk
from mcap.summary import Summary
from mcap.writer import MCAP0_MAGIC

from maps_core.errors import UserError

MAX_RECORD_BYTES = 256 * 2**20

_FILE_NAME = re.compile(r".*?(\d*)\.(mcap|db3)(\.zstd?)?")
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"  # no CDR message begins so
# A compressed chunk names its compression this far into its record.
_COMPRESSION, _COMPRESSION_OFFSET = re.compile(rb"\x04\0\0\0zstd|\x03\0\0\0lz4"), 37
_HEADER = struct.Struct("<BQ")  # of an MCAP record: its opcode and length
_FOOTER = struct.Struct("<Q12x8s")  # the end of an MCAP file: where its summary starts, and the magic
_CHUNK_START = struct.Struct("<16xQ")  # in a chunk's index, after its two times
_ENDS = ((Opcode.DATA_END, 4), (Opcode.FOOTER, 20))  # the headers of what follows the messages
_DECLARATIONS: dict[int, Callable[[ReadDataStream], McapRecord]] = {
    Opcode.SCHEMA: Schema.read,
    Opcode.CHANNEL: Channel.read,
}
_ROWS = "SELECT m.id, name, type, timestamp, data FROM messages m CROSS JOIN topics t ON t.id = topic_id"


class Recorded(NamedTuple):
    """One message, as it is stored."""

    topic: str
    kind: str
    stamp: int
    data: bytes
    declaration: tuple[Schema, Channel] | None = None  # of its topic, in an MCAP file


class ChunkTable(NamedTuple):
    """What is needed to read any one chunk of an MCAP file."""

    starts: list[int]
    topics: dict[int, tuple[str, str]]  # by channel: the topic and its type


def file_number(path: Path) -> int:
    name = _FILE_NAME.fullmatch(path.name)
    return int(name[1] or 0) if name else 0


def storage_files(bag: Path) -> list[Path]:
    """The files that hold messages, in order, of a bag's folder or of one such file."""
    paths = [bag] if bag.is_file() else bag.glob("*")
    files = (path for path in paths if _FILE_NAME.fullmatch(path.name) and path.is_file())
    return sorted(files, key=lambda path: (file_number(path), path.name))


def mcap_files(folder: Path) -> list[Path]:
    return [path for path in storage_files(folder) if path.suffix == ".mcap"]


def messages(bag: Path) -> Iterator[Recorded]:
    """From a bag's folder, or from one of its files: MCAP or sqlite3, compressed by file or by message."""
    for path in storage_files(bag):
        try:
            with _readable(path) as plain:
                read = mcap_messages if plain.suffix == ".mcap" else _sqlite_messages
                for message in read(plain):
                    if message.data.startswith(_ZSTD_MAGIC):
                        with contextlib.suppress(zstandard.ZstdError):  # it is then an invalid message
                            data = zstandard.ZstdDecompressor().decompressobj().decompress(message.data)
                            message = message._replace(data=data)
                    yield message
        except PermissionError as error:
            raise UserError(f"{path}: {error.strerror}; make it readable") from None


def mcap_summary(path: Path) -> Summary | None:
    """The index at the end of an MCAP file, or None if it is missing or damaged."""
    with path.open("rb") as stream:
        try:
            summary = SeekingReader(stream, record_size_limit=MAX_RECORD_BYTES).get_summary()
        except Exception:  # damage surfaces as any error of the parser
            return None
    if not summary or not summary.statistics or not _is_finished(path):
        return None
    known = {number for number, channel in summary.channels.items() if channel.schema_id in summary.schemas}
    return summary if known >= summary.statistics.channel_message_counts.keys() else None


def mcap_messages(path: Path) -> Iterator[Recorded]:
    """The messages of every chunk that is whole."""
    schemas: dict[int, Schema] = {}
    channels: dict[int, tuple[Schema, Channel]] = {}
    for record in _mcap_records(path):
        if isinstance(record, Message):
            if declaration := channels.get(record.channel_id):
                schema, channel = declaration
                yield Recorded(channel.topic, schema.name, record.log_time, record.data, declaration)
        elif isinstance(record, Channel) and record.schema_id in schemas:
            channels.setdefault(record.id, (schemas[record.schema_id], record))
        elif isinstance(record, Schema):
            schemas.setdefault(record.id, record)


def chunk_table(path: Path) -> ChunkTable | None:
    """From an MCAP file's summary, or None if that is missing or damaged.

    It is far quicker than `mcap_summary`, which also parses where each chunk indexes each topic.
    """
    starts: list[int] = []
    declared: list[McapRecord] = []
    with path.open("rb") as stream:
        try:
            stream.seek(-_FOOTER.size, 2)
            summary_start, magic = _FOOTER.unpack(stream.read())
            if magic != MCAP0_MAGIC or not stream.seek(summary_start):
                return None
            while (header := _HEADER.unpack(stream.read(_HEADER.size))) not in _ENDS:
                if header[0] == Opcode.CHUNK_INDEX and header[1] <= MAX_RECORD_BYTES:
                    starts += _CHUNK_START.unpack_from(stream.read(header[1]))
                else:
                    declared += _records_in(stream, *header)
            kinds = {each.id: each.name for each in declared if isinstance(each, Schema)}
            channels = (each for each in declared if isinstance(each, Channel))
            return ChunkTable(starts, {each.id: (each.topic, kinds[each.schema_id]) for each in channels})
        except Exception:  # damage surfaces as any error of the parser
            return None


def chunk_messages(path: Path, table: ChunkTable, number: int) -> list[Recorded]:
    """The messages in one chunk of a file. A damaged chunk has none."""
    with path.open("rb") as stream:
        records = list(_chunks_at(stream, [table.starts[number]]))
    return [
        Recorded(*table.topics[record.channel_id], record.log_time, record.data)
        for record in records
        if isinstance(record, Message) and record.channel_id in table.topics
    ]


def _mcap_records(path: Path) -> Iterator[McapRecord]:
    with path.open("rb") as stream:
        last_chunk = 0
        try:
            start = stream.seek(len(MCAP0_MAGIC))
            while (header := _HEADER.unpack(stream.read(_HEADER.size))) not in _ENDS:
                yield from _records_in(stream, *header)
                last_chunk = start if header[0] == Opcode.CHUNK else last_chunk
                start += _HEADER.size + header[1]
            return
        except Exception:  # damage surfaces as any error of the parser or of its decompressors
            if _is_finished(path):
                _warn_of_damage(path)
        if summary := mcap_summary(path):  # the damaged chunk may have been the one that declared the topics
            yield from (*summary.schemas.values(), *summary.channels.values())
        starts = [index.chunk_start_offset for index in summary.chunk_indexes] if summary else _search(stream)
        yield from _chunks_at(stream, (start for start in starts if start > last_chunk))


def _search(stream: BinaryIO) -> list[int]:
    """Where compressed chunks may begin, in a file with no index."""
    if not stream.seek(0, 2):
        return []
    with mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return [match.start() - _COMPRESSION_OFFSET for match in _COMPRESSION.finditer(content)]


def _chunks_at(stream: BinaryIO, starts: Iterable[int]) -> Iterator[McapRecord]:
    for start in starts:
        with contextlib.suppress(Exception):  # this chunk is damaged too
            stream.seek(start)
            yield from _records_in(stream, Opcode.CHUNK, _HEADER.unpack(stream.read(_HEADER.size))[1])


def _records_in(stream: BinaryIO, opcode: int, length: int) -> Sequence[McapRecord]:
    """What the record whose header was just read holds. The indexes are skipped, as parsing them is slow."""
    if not opcode or length > MAX_RECORD_BYTES:  # a power cut can leave zeros
        raise ValueError("the header is damaged")
    content = stream.read(length)
    if opcode == Opcode.MESSAGE_INDEX:
        return ()
    fields = ReadDataStream(io.BytesIO(content))
    if opcode == Opcode.CHUNK:
        return breakup_chunk(Chunk.read(fields), validate_crc=True)
    if len(content) < length:
        raise ValueError("the record is cut short")
    if opcode == Opcode.MESSAGE:
        return [Message.read(fields, length)]
    return [_DECLARATIONS[opcode](fields)] if opcode in _DECLARATIONS else ()


def _is_finished(path: Path) -> bool:
    with path.open("rb") as stream:
        stream.seek(max(path.stat().st_size - len(MCAP0_MAGIC), 1))
        return stream.read() == MCAP0_MAGIC


def _sqlite_messages(path: Path) -> Iterator[Recorded]:
    """In order of time. If damage ends that, the rest come in the order in which they were written."""
    path.open("rb").close()  # sqlite3 would report a refusal as it does damage
    address = path.absolute().as_uri() + ("" if _journals(path) else "?immutable=1")
    seen: set[int] = set()
    for order in ("m.timestamp, m.id", "m.id"):
        with contextlib.closing(sqlite3.connect(address, uri=True)) as database:
            try:
                database.execute("PRAGMA writable_schema = ON")  # or a file that is cut short will not open
                for number, topic, kind, stamp, data in database.execute(f"{_ROWS} ORDER BY {order}"):
                    if number not in seen and isinstance(data, bytes):
                        seen.add(number)
                        yield Recorded(topic, kind, stamp, data)
                return
            except sqlite3.DatabaseError:
                continue
    _warn_of_damage(path)


def _journals(path: Path) -> list[Path]:
    """What a killed recorder leaves beside a database. They hold its latest messages."""
    return [side for end in ("-wal", "-journal") if (side := path.with_name(path.name + end)).exists()]


@contextlib.contextmanager
def _readable(path: Path) -> Iterator[Path]:
    """The file itself, or a copy if it must be decompressed or have its journal played back."""
    packed = path.suffix.startswith(".zst")
    if not packed and not _journals(path):
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="maps-") as folder:
        plain = Path(folder, path.stem if packed else path.name)
        if packed:
            with path.open("rb") as source, plain.open("wb") as target:
                try:
                    zstandard.ZstdDecompressor().copy_stream(source, target)
                except zstandard.ZstdError:
                    _warn_of_damage(path)
        else:
            for file in (path, *_journals(path)):
                shutil.copyfile(file, Path(folder, file.name))
        yield plain


def _warn_of_damage(path: Path) -> None:
    logging.getLogger(__name__).warning("%s is damaged; any look in the damaged part is left out", path)
