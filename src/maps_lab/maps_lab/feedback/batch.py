"""Updates a model with several verdicts on one run, one after another."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from maps_core.errors import UserError
from maps_core.model import Model
from maps_core.model.compatibility import check_rig
from maps_core.model.file import load_model
from maps_lab.feedback.digs import DigResult, DugRun
from maps_lab.training.saving import check_new, write_new
from maps_runs.dig_log import Finding, read_digs
from maps_runs.integrity import check_model
from maps_runs.run import Run


@dataclass(frozen=True)
class Lesson:
    """What one verdict did to the greatest fused probability (Ω) at its place, or why it was left out."""

    verdict: DigResult
    before: float | None = None
    after: float | None = None
    problem: str = ""


def model_to_update(run: Run, given: Path | None) -> Model:
    """The `given` model, or else the run's own, after checking that it can judge the run."""
    if run.model_path and run.model_path.exists():
        check_model(run)  # its detections are numbered by this one
    start = given or run.model_path
    if not start or not (given or start.exists()):
        raise UserError(f"{run.folder}: no model is stored with it; name one with --model")
    model = load_model(start)
    check_rig(model, run.rig, run.simulated)
    return model


def verdicts_of(run: Run, *, with_known: bool) -> list[DigResult]:
    """What each recorded dig found, and `with_known` each mine of the truth file that no dig has found."""
    verdicts = [DigResult(dig.x, dig.y, dig.found is Finding.MINE, dig.note) for dig in read_digs(run)]
    dug = [verdict for verdict in verdicts if verdict.mine]
    for mine in (run.truth or ()) if with_known else ():
        known = DigResult(mine.x, mine.y, True, "from truth.csv")
        if all(known.distance(each) >= run.rig.plot.match_radius for each in dug):
            verdicts.append(known)
    if not verdicts:
        raise UserError("there is no verdict to learn from; record a dig, or mark a known mine")
    return verdicts


def learn_all(run: Run, start: Path | None, verdicts: Sequence[DigResult], out: Path) -> list[Lesson]:
    """Learn each verdict that can be learned, and save the model as the new file `out` if any was.

    Mines come first, since no later update may hide one. A false alarm is tried again while others are being
    learned, because learning it may hide a detection that turns out to be a false alarm too.
    """
    model = model_to_update(run, start)
    check_new(out)
    site = DugRun(run, model.warmup_counts, model.uses_patches)
    lessons: dict[int, Lesson] = {}
    waiting, learned = sorted(range(len(verdicts)), key=lambda number: not verdicts[number].mine), False
    while waiting:
        refused = []
        for number in waiting:
            try:
                update = site.learn(model, verdicts[number])
            except UserError as error:
                place = f"{run.folder}: x {verdicts[number].x:g}, y {verdicts[number].y:g}: "
                lessons[number] = Lesson(verdicts[number], problem=str(error).removeprefix(place))
                refused.append(number)
            else:
                model, learned = update.model, True
                lessons[number] = Lesson(verdicts[number], update.before, update.after)
        waiting = refused if len(refused) < len(waiting) else []
    if learned:
        write_new(out, model)
    return [lessons[number] for number in sorted(lessons)]
