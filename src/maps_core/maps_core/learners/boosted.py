"""Gradient-boosted trees: each leaf holds a change of the log-odds, and a row's score is their sum."""

from dataclasses import dataclass

from maps_core.aliases import Floats, JsonObject
from maps_core.io.json_reader import JsonReader
from maps_core.io.json_values import rounded
from maps_core.learners.forest import Forest, restore_trees


@dataclass(frozen=True, eq=False)
class Boosted:
    trees: Forest  # its `shares` hold the leaves' changes of the log-odds
    start: Floats  # the log-odds before the first tree

    def scores(self, features: Floats) -> Floats:
        return self.start + self.trees.summed(features)

    def plain(self) -> JsonObject:
        trees = self.trees.plain()
        steps = trees.pop("shares")
        return trees | {"form": "boosted", "steps": steps, "start": rounded(self.start)}


def restore(reader: JsonReader, features: int, classes: int) -> Boosted:
    trees = restore_trees(reader, features, reader.array("steps", None, classes, low=-1e6, high=1e6))
    return Boosted(trees, reader.array("start", classes))
