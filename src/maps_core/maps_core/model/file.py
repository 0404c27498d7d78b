"""Reads a model file of any released format, and writes the current one."""

import json
from functools import lru_cache
from pathlib import Path

from maps_core import fusion
from maps_core.errors import UserError
from maps_core.garbage import collection_paused
from maps_core.io.files import read_bytes
from maps_core.io.json_reader import JsonReader
from maps_core.io.json_values import short_digest
from maps_core.model import MAX_CLASSES, Model, aiming, classifier, envelope
from maps_core.rig import MAX_AGENTS

FORMAT = 2
MAX_BYTES = 64_000_000
_BEHAVIOUR_KEYS = ("classes", "threshold", "settling", "fusion", "agents")  # the keys of `Model.plain`


def load_model(path: Path) -> Model:
    return parse_model(read_bytes(path, MAX_BYTES), path)


@lru_cache(maxsize=1)  # a command opens its model several times
@collection_paused()
def parse_model(text: str | bytes, path: Path) -> Model:
    """Read a model from the content of its file. `path` is for error messages."""
    try:
        content = json.loads(text)
    except (ValueError, RecursionError):
        content = None
    if not isinstance(content, dict) or not {"format", "classes"} & content.keys():
        raise UserError(f"{path}: not a model, or one that is cut short; give a file that 'maps train' wrote")
    try:
        return _restore(JsonReader(content), path)
    except UserError as error:
        raise UserError(f"{path}: {error}") from None


@collection_paused()
def model_text(model: Model) -> str:
    """The content of the model's file, in the current format."""
    content = {"format": FORMAT, "simulated": model.simulated, "training": model.training}
    content |= model.plain()
    if model.validation:
        content["validation"] = model.validation.plain()
    return json.dumps(content, separators=(",", ":"), allow_nan=False) + "\n"


def _restore(reader: JsonReader, path: Path) -> Model:
    if (version := reader.get("format", int)) not in range(1, FORMAT + 1):
        raise UserError(f"format: this MAPS reads up to {FORMAT}, not {version}; update MAPS or train again")
    classes = reader.names("classes")
    if not 2 <= len(classes) <= MAX_CLASSES:
        raise reader.error("classes", f"must list from 2 to {MAX_CLASSES}")
    parts = reader.parts("agents", MAX_AGENTS)
    agents = {part.get("name", str): part for part in parts}
    if len(agents) < len(parts):
        raise reader.error("agents", "two have the same name")
    content = reader.content
    # Format 1 has no warm-up counts: it was trained on features that were never revised.
    warmup = reader.indices("settling", None, low=1, high=1000).tolist() if content.get("settling") else ()
    model = Model(
        classes,
        reader.get("simulated", bool),
        reader.number("threshold", 0, 1),
        {name: classifier.restore(part, len(classes)) for name, part in agents.items()},
        {name: part.get("geometry", dict) for name, part in agents.items()},
        fusion.restore(reader.part("fusion"), len(agents), len(classes)),
        reader.get("training", dict),
        path,
        short_digest(content, sort_keys=True),
        {
            name: aiming.restore(part.part("aim"), part.names("features"))
            for name, part in agents.items()
            if "aim" in part.content
        },
        tuple(warmup),
        envelope.restore(reader.part("validation"), agents) if "validation" in content else None,
    )
    # Hash the file's own content, so that the hash holds even if a later MAPS writes a part differently.
    behaviour = {key: content.get(key) for key in _BEHAVIOUR_KEYS}
    vars(model)["behaviour"] = short_digest(behaviour, sort_keys=True)
    return model
