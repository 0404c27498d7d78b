"""Labelled samples: the one data structure that training and evaluation take, from tables or from runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from maps_core.aliases import Floats, Integers, JsonObject
from maps_core.errors import UserError, suggest
from maps_core.patches import PICTURE, Patch, feature_indices, find_patch, find_patches
from maps_core.rig import Rig
from maps_core.scoring.truth import Mine

Texts = NDArray[np.object_]
Mask = NDArray[np.bool_]

COPIES = 3  # augmented copies of each picture in a table
_MINE_COLUMNS = ("kind", "diameter", "depth", "fresh")  # these describe a mine, so are not for grouping


class Source(StrEnum):
    """Where the readings of a set of samples came from."""

    REAL = "real"
    SIMULATED = "simulated"
    MIXED = "partly simulated"


@dataclass(frozen=True, eq=False)
class Features:
    """One agent's features. A row with any NaN is a sample that the agent has no reading of."""

    names: tuple[str, ...]
    values: Floats
    geometry: JsonObject  # what is known of the sensor, as in `maps_core.model.geometry`
    # (rows, copies, features) of augmented pictures, for fitting only. It stops before a picture's pixels.
    variants: Floats | None = None

    @property
    def patches(self) -> list[Patch]:
        """The images among a known sensor's features. A table's own columns are never taken for one."""
        return find_patches(self.names) if self.geometry else []

    @property
    def patch(self) -> Patch | None:
        """The image, if there is exactly one. A radar has several, until training picks a classifier's."""
        return find_patch(self.names) if self.geometry else None

    def without_patch(self) -> "Features":
        """The same readings, without the pixels of any patch."""
        if not self.patches:
            return self
        pixels = [name for patch in self.patches for name in patch.names]
        kept = np.delete(np.arange(len(self.names)), self.indices(pixels))
        variants = None if self.variants is None else self.variants.take(kept, axis=2)
        names = tuple(self.names[column] for column in kept)
        return Features(names, self.values.take(kept, axis=1), self.geometry, variants)

    @property
    def present(self) -> Mask:
        """The rows that the agent has a reading of."""
        return ~np.isnan(self.values.sum(axis=1))

    def indices(self, names: Sequence[str]) -> Integers:
        """The columns of these features."""
        return feature_indices(self.names, names)

    def with_variants(self, columns: Integers) -> Floats:
        """(rows, copies, columns): these features of each reading, and of any augmented copies of it."""
        return np.hstack([v[..., columns] for v in (self.values[:, None], self.variants) if v is not None])

    def select(self, rows: Mask) -> "Features":
        variants = None if self.variants is None else self.variants[rows]
        return replace(self, values=self.values[rows], variants=variants)


@dataclass(frozen=True, eq=False)
class Recording:
    """The part of a `Samples` that came from one run: its rows, and where each lies on the plot."""

    rig: Rig
    mines: tuple[Mine, ...]
    rows: Integers
    spots: Floats  # (rows, 2): x and y
    raster: bool = True  # it was a raster scan, so no model influenced where it looked


@dataclass(frozen=True, eq=False)
class Samples:
    """A table of samples, with a label and each agent's features in every row."""

    paths: tuple[Path, ...]
    labels: Texts  # "" in the guard ring around a mine, which is on the map but is neither class
    agents: Mapping[str, Features]
    columns: Mapping[str, Texts]  # other columns, which can group rows; "" where a row has no value
    simulated: Mask
    recordings: tuple[Recording, ...] = ()
    rig: Rig | None = None  # the rig that the tables' readings came from, if the user gave it

    @property
    def name(self) -> str:
        """What to call the input in a message."""
        first, *others = self.paths
        return f"{first} and {len(others)} more" if others else str(first)

    @property
    def classes(self) -> tuple[str, ...]:
        """The distinct labels: names in alphabetical order, and then whole numbers in rising order."""
        labels = set(self.labels) - {""}
        return tuple(sorted(labels, key=lambda text: (len(text) if text.isdecimal() else 0, text)))

    @property
    def source(self) -> Source:
        if self.simulated.all():
            return Source.SIMULATED
        return Source.MIXED if self.simulated.any() else Source.REAL

    @property
    def groupings(self) -> list[str]:
        """The columns that suit `--group`, because their values repeat, as a day's or a site's do."""
        shared = (name for name, values in self.columns.items() if 1 < len(set(values)) <= len(values) / 2)
        return [name for name in shared if name not in _MINE_COLUMNS]

    def column(self, name: str) -> Texts:
        """The named column, or "" in every row if there is no such column."""
        return self.columns.get(name, np.full(len(self.labels), "", object))

    @property
    def ungrouped_caution(self) -> str:
        """The warning to print when cross-validation split the data by rows, and not by groups."""
        choices = f" with one of: {', '.join(self.groupings[:10])}" if self.groupings else ""
        return f"If rows share a place or a day, these figures are too optimistic; give --group{choices}."

    def label_ids(self, classes: Sequence[str]) -> Integers:
        """Each row's label as an index into `classes`, or -1 if it has none."""
        indices = {name: index for index, name in enumerate(classes)} | {"": -1}
        return np.array([indices[label] for label in self.labels], np.intp)

    def without(self, agents: Sequence[str]) -> "Samples":
        """The samples without these agents' features."""
        for name in agents:
            if name not in self.agents:
                raise UserError(
                    f"{self.name}: --without: there is no agent '{name}'; {suggest(name, self.agents)}"
                )
        if not self.agents.keys() - set(agents):
            raise UserError(f"{self.name}: --without: that leaves no agent; keep at least one")
        return replace(self, agents={name: a for name, a in self.agents.items() if name not in agents})

    def without_pictures(self) -> "Samples":
        """The same samples, without the pixels of any camera."""
        agents = {
            name: agent.without_patch() if agent.patch and agent.patch.kind == PICTURE else agent
            for name, agent in self.agents.items()
        }
        return replace(self, agents=agents)

    def select(self, rows: Mask) -> "Samples":
        """The chosen rows. The result has no `recordings`, as if it came from a table."""
        return Samples(
            self.paths,
            self.labels[rows],
            {name: agent.select(rows) for name, agent in self.agents.items()},
            {name: column[rows] for name, column in self.columns.items()},
            self.simulated[rows],
            rig=self.rig,
        )


def join(parts: Sequence[Samples]) -> Samples:
    """Concatenate sets of samples. An agent that one part lacks has NaN features in that part's rows."""
    starts = np.cumsum([0, *(len(part.labels) for part in parts)])
    agents = dict.fromkeys(name for part in parts for name in part.agents)
    columns = dict.fromkeys(name for part in parts for name in part.columns)
    return Samples(
        tuple(path for part in parts for path in part.paths),
        np.concatenate([part.labels for part in parts]),
        {name: _join_agent(name, parts) for name in agents},
        {name: np.concatenate([part.column(name) for part in parts]) for name in columns},
        np.concatenate([part.simulated for part in parts]),
        tuple(
            replace(recording, rows=recording.rows + start)
            for part, start in zip(parts, starts, strict=False)
            for recording in part.recordings
        ),
        next((part.rig for part in parts if part.rig), None),
    )


def _join_agent(name: str, parts: Sequence[Samples]) -> Features:
    agents = {part: part.agents[name] for part in parts if name in part.agents}
    if len({agent.patch for agent in agents.values()}) > 1:  # a table of a camera's features has no pictures
        agents = {part: agent.without_patch() for part, agent in agents.items()}
    first = next(iter(agents))
    names = agents[first].names
    width = len(names) if (copies := agents[first].variants) is None else copies.shape[2]
    geometry: JsonObject = {}
    blocks, variants = [], []
    for part in parts:
        if part not in agents:
            blocks.append(np.full((len(part.labels), len(names)), np.nan))
            variants.append(np.broadcast_to(np.nan, (len(part.labels), COPIES, width)))
            continue
        agent = agents[part]
        for key, value in agent.geometry.items():
            if geometry.setdefault(key, value) != value:
                raise UserError(
                    f"{part.name}: {name}: its {key} is {value}, but {geometry[key]} in an earlier input; "
                    "give inputs from one rig"
                )
        if unshared := sorted(set(names) ^ set(agent.names)):
            raise UserError(
                f"{part.name}: {name}.{unshared[0]}: is in only one of this input and {first.name}; "
                "give an agent the same features in every input"
            )
        order = agent.indices(names)
        blocks.append(agent.values if agent.names == names else agent.values[:, order])
        if agent.variants is not None and agent.variants.shape[2] == width:
            variants.append(agent.variants[..., order[:width]])
    varied = np.concatenate(variants) if len(variants) == len(blocks) else None
    return Features(names, np.concatenate(blocks), geometry, varied)
