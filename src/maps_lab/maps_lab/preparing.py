"""Checks everything that a survey was given, and only then makes its run folder."""

import dataclasses
import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from maps_core.calibration import calibration_path, load_calibration
from maps_core.errors import UserError, suggest
from maps_core.io.files import atomic_write
from maps_core.io.notices import notify
from maps_core.mapping.coverage import step_problem
from maps_core.mapping.planners import planner_named
from maps_core.model.compatibility import check_rig
from maps_core.model.file import load_model
from maps_core.rig import Rig, load_rig
from maps_core.scoring.truth import Mine, read_truth
from maps_core.share import shipped
from maps_runs.import_record import IMPORT_RECORD
from maps_runs.integrity import changed, check_model, file_digest
from maps_runs.place import PLACE_FILE, Place, load_place
from maps_runs.run import Run, create_run, driver_copy, driver_file
from maps_runs.run_settings import RunSettings
from maps_sim.ground import load_ground

DEFAULT_RIG = "config/rigs/maps.yaml"
DEMO_MODEL = "sim/models/demo.json"
PAPER_GROUND = "sim/grounds/paper.yaml"
_MAX_GANTRY = 50  # m along either side
_EARLIER_DEMOS = "15c02340d874", "cd3d37de865e"  # the digests by which released bags name the demo's model


@dataclass(frozen=True)
class Order:
    """The settings of a new survey. The fields are named as the options of `maps scan`."""

    rig: Path = field(default_factory=lambda: shipped(DEFAULT_RIG))
    ground: Path | None = None
    model: Path | None = None  # None gives simulated terrain the demo's model, and other ground no model
    no_model: bool = False  # only record, even on simulated terrain
    seed: int = 0
    weather: str | None = None
    plan: str = "raster"
    truth: Path | None = None
    place: Path | None = None
    emulate: bool = False
    calibration: Path | None = None
    wait: bool = False  # move nothing until `maps start`


@dataclass(frozen=True)
class RunInputs:
    """What goes into a new run's folder, from an `Order` that has passed every check."""

    settings: RunSettings
    files: dict[str, Path]  # by their names in the run's folder
    mines: tuple[Mine, ...] | None
    ground: dict[str, Any] | None  # the content of ground_resolved.json


def check_order(order: Order) -> RunInputs:
    """Load and check every file that a survey is given. It writes nothing."""
    rig = load_rig(order.rig)
    try:
        _check_size(rig)
        for agent in rig.agents:
            agent.kind.check_drivable()
    except UserError as error:
        raise UserError(f"{order.rig}: {error}") from None
    source = order.ground or (rehearsal_ground(rig) if order.emulate else None)
    if order.weather and not source:
        raise UserError("a weather can be chosen only for simulated ground; leave it out")
    ground = load_ground(source, rig, order.seed, order.weather) if source else None
    simulated = ground is not None and ground.simulated
    model = order.model or (_demo_model(rig, order.rig) if simulated and not order.no_model else None)
    _check_plan(order, rig, model, simulated)
    name = f"ground{source.suffix.lower()}" if source else ""
    files = {name: source, "model.json": model, "calibration.json": _calibration(order)}
    present = {name: path.absolute() for name, path in files.items() if path}
    settings = RunSettings(
        rig,
        simulated,
        order.seed,
        order.plan,
        _digest(model, rig, simulated),
        name,
        order.weather,
        order.emulate,
        wait=order.wait,
        digests={name: file_digest(path) for name, path in present.items() if name != "model.json"},
    )
    place = load_place(order.place, rig.plot.width) if order.place else Place()
    present |= (
        {PLACE_FILE: order.place.absolute()} if order.place else {}
    )  # it may be corrected, so no digest
    known = ground.mines if ground else None
    mines = read_truth(order.truth, rig.plot, locate=place.locate) if order.truth else known
    return RunInputs(settings, present | _drivers(rig), mines, ground.resolved if ground else None)


def prepare_survey(out: Path, order: Order) -> Run:
    """Check the order, and make its run in `out`, which must be a new or empty folder."""
    inputs = check_order(order)
    run = create_run(out, inputs.settings, inputs.files, inputs.mines)
    if inputs.ground:
        atomic_write(run.folder / "ground_resolved.json", json.dumps(inputs.ground, indent=1) + "\n")
    return run


def check_replay(
    source: Run, model: Path | None, without: Sequence[str], soil: str | None = None
) -> tuple[RunSettings, Path | None]:
    """The settings of a replay, and its model's file. It writes nothing."""
    model = model or _own_model(source)
    old = source.settings
    rig = dataclasses.replace(_without(old.rig, without), soil=soil or old.rig.soil)
    if model and (unknown := sorted(rig.required - set(load_model(model).agents))):
        cure = f"train one on this rig, or replay with --without {','.join(unknown)}"
        raise UserError(f"{model}: was not trained for the run's agent '{unknown[0]}'; {cure}")
    fresh = RunSettings(rig, old.simulated, old.seed, old.plan, _digest(model, rig, old.simulated))
    settings = dataclasses.replace(fresh, weather=old.weather, replays=old.id)
    next(source.samples(), None)  # an unreadable bag is refused before the folder is made
    return settings, model


def prepare_replay(
    out: Path,
    source: Run,
    *,
    model: Path | None = None,
    truth: Path | None = None,
    without: Sequence[str] = (),
    soil: str | None = None,
) -> Run:
    """Make a run for deciding `source` again: by default with its own model, and `without` some agents.

    `soil` names the plot's soil, in place of the recorded rig's.
    """
    settings, model = check_replay(source, model, without, soil)
    mines = source.read_truth(truth) if truth else source.truth
    copies = {"model.json": model, IMPORT_RECORD: source.import_path, PLACE_FILE: source.place_path}
    copies["ground_resolved.json"] = source.folder / "ground_resolved.json"  # it names the soil
    return create_run(
        out, settings, {name: path for name, path in copies.items() if path and path.exists()}, mines
    )


def check_format_1_ground(run: Run) -> None:
    """Refuse a run of format 1 whose ground has changed. It has no digest, only ground_resolved.json."""
    stored = run.folder / "ground_resolved.json"
    if run.settings.digests is not None or not run.ground_path:
        return
    ground = load_ground(run.ground_path, run.rig, run.settings.seed, run.settings.weather)
    try:
        before = json.loads(stored.read_bytes())
    except (OSError, ValueError):
        return
    if isinstance(before, dict) and not _agrees(
        before | {"picture": None}, ground.resolved | {"picture": None}
    ):
        raise changed(run.ground_path, "ground")


def _check_size(rig: Rig) -> None:
    """Only an imported run's plot may be longer than any gantry."""
    for name, side in (("width", rig.plot.width), ("length", rig.plot.length)):
        if side > _MAX_GANTRY:
            cure = f"if that is millimetres, write {side / 1000:g}"
            raise UserError(f"plot.{name}: {side:g} m is past a gantry's limit of {_MAX_GANTRY} m; {cure}")


def _agrees(before: Any, now: Any) -> bool:
    """Whether two JSON values are equal, but for keys that only one version of MAPS has."""
    if isinstance(before, dict) and isinstance(now, dict):
        return all(_agrees(before[key], now[key]) for key in before.keys() & now.keys())
    if isinstance(before, list) and isinstance(now, list | tuple):
        return len(before) == len(now) and all(map(_agrees, before, now))
    return before == now


def _drivers(rig: Rig) -> dict[str, Path]:
    """The user's driver files on this board, to be copied so that the run can resume after a move."""
    agents = [agent for agent in rig.agents if agent.driver and driver_file(agent).is_file()]
    return {str(driver_copy(agent)): driver_file(agent) for agent in agents}


def _own_model(source: Run) -> Path | None:
    """The model that a run used. A bare bag holds only its digest, which may be that of the demo's."""
    if not source.model_path or source.model_path.exists():
        try:
            check_model(source)
        except UserError as error:
            raise UserError(f"{error}, or name a model with --model") from None
        return source.model_path
    if source.settings.model in _EARLIER_DEMOS:
        notify(source.folder, "it was judged by an earlier demo model; today's takes its place")
        return shipped(DEMO_MODEL)
    if load_model(model := shipped(DEMO_MODEL)).digest != source.settings.model:
        raise UserError(f"{source.folder}: its model is not stored with it; name one with --model")
    return model


def _without(rig: Rig, names: Sequence[str]) -> Rig:
    for name in names:
        if name not in rig.names:
            raise UserError(f"--without: the run has no agent '{name}'; {suggest(name, rig.names)}")
    if not rig.required - set(names):
        raise UserError("--without: that leaves no required agent; keep at least one")
    return dataclasses.replace(rig, agents=tuple(agent for agent in rig.agents if agent.name not in names))


def _demo_model(rig: Rig, path: Path) -> Path:
    try:
        check_rig(load_model(model := shipped(DEMO_MODEL)), rig, simulated=True)
    except UserError as error:
        cause = str(error).removeprefix(f"{model}: ").rpartition(";")[0]
        cure = "give --model, or record with --no-model and train one"
        raise UserError(f"{path}: the demo's model cannot judge this rig ({cause}); {cure}") from None
    return model


def _check_plan(order: Order, rig: Rig, model: Path | None, simulated: bool) -> None:
    planner_named(order.plan)
    if order.plan != "adaptive":
        return
    if model is None:
        raise UserError(
            "--plan adaptive: it chooses its looks by a model's opinions, and there is none; "
            "give --model, or record with the raster"
        )
    if problem := step_problem(rig):
        raise UserError(f"{order.rig}: {problem}")
    # Further looks take every angle, whatever each agent's own aim.
    turning = tuple(dataclasses.replace(agent, aim="random") for agent in rig.agents)
    check_rig(load_model(model), dataclasses.replace(rig, agents=turning), simulated)


def rehearsal_ground(rig: Rig) -> Path:
    """The emulators' default ground: the paper's plot, or else one that is drawn to fit the rig's."""
    paper = load_rig(shipped(DEFAULT_RIG)).plot
    same = (rig.plot.width, rig.plot.length) == (paper.width, paper.length)
    return shipped(PAPER_GROUND if same else "sim/grounds/random.yaml")


def _calibration(order: Order) -> Path | None:
    path = order.calibration
    if path and order.ground and not order.emulate:
        raise UserError(f"{path}: a calibration belongs to devices or their emulators; leave it out")
    if path and not path.exists():
        raise UserError(f"{path}: no such calibration; check the path")
    if not path and (order.emulate or not order.ground):
        path = calibration_path(order.rig, order.emulate)
    return None if load_calibration(path).empty else path


def _digest(path: Path | None, rig: Rig, simulated: bool) -> str:
    """Check that the model suits the rig, and return its digest. Empty with no model."""
    if path is None:
        return ""
    model = load_model(path)
    check_rig(model, rig, simulated)
    return model.digest
