"""The run folder: a survey's settings, the files that it was given, and what it recorded."""

import json
import logging
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import yaml

from maps_core.errors import UserError
from maps_core.io import settings
from maps_core.io.files import atomic_write, new_folder, read_bytes
from maps_core.looks import Sample
from maps_core.rig import Rig
from maps_core.scoring.truth import Mine, read_truth, write_truth
from maps_core.sensors import AgentSettings
from maps_runs.import_record import IMPORT_RECORD, ImportRecord
from maps_runs.place import PLACE_FILE, Place, load_place
from maps_runs.run_settings import RunSettings


@dataclass(frozen=True)
class Run:
    """A run's folder, or a bare bag, in which case `bag` is the same as `folder`."""

    folder: Path
    bag: Path
    settings: RunSettings
    other_truth: Path | None = None  # stands in for the run's own truth.csv

    @property
    def rig(self) -> Rig:
        return self.settings.rig

    @property
    def simulated(self) -> bool:
        return self.settings.simulated

    @property
    def rig_path(self) -> Path:
        return self.folder / "rig.yaml"

    @property
    def model_path(self) -> Path | None:
        return self.folder / "model.json" if self.settings.model else None

    @property
    def ground_path(self) -> Path | None:
        return self.folder / self.settings.ground if self.settings.ground else None

    @property
    def calibration_path(self) -> Path | None:
        path = self.folder / "calibration.json"
        return path if path.exists() else None

    @property
    def import_path(self) -> Path | None:
        path = self.folder / IMPORT_RECORD
        return path if path.exists() else None

    @cached_property
    def import_record(self) -> ImportRecord | None:
        """What `maps import` said of the readings, if they were imported."""
        return settings.load(ImportRecord, self.import_path) if self.import_path else None

    @property
    def place_path(self) -> Path | None:
        path = self.folder / PLACE_FILE
        return path if path.exists() else None

    @cached_property
    def place(self) -> Place:
        """From place.yaml. If that gives no origin, an imported run has the one of its GPS."""
        given = load_place(self.place_path, self.rig.plot.width) if self.place_path else Place()
        return Place.at(self.import_record.origin if self.import_record else None).updated(given)

    @property
    def resume_command(self) -> str:
        return f"maps scan --resume {shlex.quote(str(self.folder))}"

    @property
    def resume_hint(self) -> str:
        return f"go on with: {self.resume_command}"

    @property
    def truth_path(self) -> Path | None:
        path = self.folder / "truth.csv"
        return self.other_truth or (path if path.exists() else None)

    @cached_property
    def truth(self) -> tuple[Mine, ...] | None:
        return self.read_truth(self.truth_path) if self.truth_path else None

    def read_truth(self, path: Path) -> tuple[Mine, ...]:
        """The mines of a truth file, whose positions may be on Earth if the run has a place."""
        return read_truth(path, self.rig.plot, locate=lambda names, points: self.place.locate(names, points))

    def samples(self, *, opinions: bool = True) -> Iterator[Sample]:
        """The recorded looks, in order. It is quicker to leave the agents' `opinions` out."""
        from maps_runs.bag.reader import read_samples  # the libraries for bags are loaded only now

        return read_samples(self.bag, self.settings, self.calibration_path, opinions=opinions)

    def write_rig(self, rig: Rig) -> None:
        """Write rig.yaml, from which the gantry's and the agents' nodes start."""
        atomic_write(self.rig_path, yaml.safe_dump(settings.plain(rig), sort_keys=False, allow_unicode=True))


def driver_file(agent: AgentSettings) -> Path:
    """The file that an agent's `driver: FILE.py:CLASS` names."""
    return Path(str(agent.driver).rpartition(":")[0])


def driver_copy(agent: AgentSettings) -> Path:
    """Where a run keeps that file, from the run's folder."""
    return Path("drivers", agent.name, driver_file(agent).name)


def create_run(
    out: Path, run_settings: RunSettings, copies: Mapping[str, Path], truth: Sequence[Mine] | None
) -> Run:
    """Make a folder that holds all that the run needs, so that it can be resumed or moved."""
    folder = new_folder(out)
    run = Run(folder, folder / "bag", run_settings)
    for name, source in copies.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        atomic_write(folder / name, source.read_bytes())
    run.write_rig(run_settings.rig)
    if truth is not None:
        write_truth(folder / "truth.csv", truth)
    atomic_write(folder / "run.json", run_settings.text)
    return run


def open_run(path: Path) -> Run:
    """Open a run's folder, the bag inside one, or any rosbag2 of our topics."""
    if not path.exists():
        raise UserError(f"{path}: no such run or bag; check the path")
    path = path.resolve()
    folder = path.parent if path.name == "bag" and (path.parent / "run.json").is_file() else path
    if (folder / "run.json").is_file() or (folder / "bag").is_dir():
        return Run(folder, folder / "bag", _stored_settings(folder))
    return Run(path, path, recorded_settings(path))


def recorded_settings(bag: Path) -> RunSettings:
    """The settings that a bag was recorded with."""
    from maps_runs.bag.reader import read_settings

    return read_settings(bag)


def _stored_settings(folder: Path) -> RunSettings:
    """From run.json, or if that is missing or cut short, from its copy in the bag."""
    path = folder / "run.json"
    try:
        text = read_bytes(path, settings.MAX_BYTES)
        json.loads(text)
    except (ValueError, RecursionError):
        problem = f"{path} is {'cut short or damaged' if path.exists() else 'missing'}"
        try:
            run_settings = recorded_settings(folder / "bag")
        except UserError:
            raise UserError(f"{problem}, and the bag holds no copy of it; restore it from a backup") from None
        logging.getLogger(__name__).warning("%s; its copy in the bag is used", problem)
        return run_settings
    return settings.loads(RunSettings, text, path)
