"""`maps feedback`: updates a model with what a dig found, and saves it as a new file."""

import argparse
import sys
from pathlib import Path

from maps_bringup.commands import Commands, Result, add_command, add_options
from maps_bringup.options import REPLAY_MODEL, Option
from maps_core.errors import Fault, UserError


def register(commands: Commands) -> None:
    parser = add_command(commands, "feedback", _feedback, "update a model with what a dig found")
    parser.add_argument("run", type=Path, metavar="RUN", help="the run whose ground was dug")
    place = parser.add_mutually_exclusive_group(required=True)
    words = "where you dug, in plot metres; also for a mine that was missed"
    place.add_argument("--at", type=float, nargs=2, metavar=("X", "Y"), help=words)
    detection = Option("N", "the detection that you dug, by its number in the report", int)
    serve = Option("", "take the findings from the ROS service /maps/feedback, until Ctrl-C")
    add_options(place, detection=detection, serve=serve)
    found = parser.add_mutually_exclusive_group().add_argument
    found("--mine", action="store_const", const=True, help="the dig found a mine")
    found("--not-a-mine", dest="mine", action="store_const", const=False, help="the dig found no mine")
    note = Option("TEXT", "what came out of the ground; it is kept in the model", default="")
    out = Option("FILE", "the new model; with --serve, a new folder for the models", Path, required=True)
    add_options(parser, note=note, model=REPLAY_MODEL, out=out)


def _feedback(options: argparse.Namespace) -> Result:
    from maps_lab.feedback.batch import model_to_update
    from maps_lab.feedback.digs import DigResult, DugRun
    from maps_lab.training.saving import check_new, write_new
    from maps_runs.run import open_run

    if options.serve and (options.mine is not None or options.note):
        raise UserError(
            "--serve: each request brings its own verdict; leave out --mine, --not-a-mine and --note"
        )
    if not options.serve and options.mine is None:
        raise UserError("say what the dig found: give --mine or --not-a-mine")
    run = open_run(options.run)
    model = model_to_update(run, options.model)
    if options.serve:
        return _serve(run.folder, model.path, options.out)

    check_new(options.out)
    site = DugRun(run, model.warmup_counts, model.uses_patches)
    if options.at is None:
        count = len(site.detections)
        if not 1 <= options.detection <= count:
            raise UserError(
                f"{options.run}: --detection: the run has {count}, numbered from 1; see its report"
            )
        peak = site.detections[options.detection - 1]
    x, y = options.at or (peak.x, peak.y)
    lesson = site.learn(model, DigResult(x, y, options.mine, options.note))
    write_new(options.out, lesson.model)

    data = vars(lesson) | {
        "x": x,
        "y": y,
        "mine": options.mine,
        "threshold": model.threshold,
        "parent": model.digest,
        "model": str(options.out.resolve()),
        "digest": lesson.model.digest,
        "simulated": lesson.model.simulated,
    }
    data["message"] = message = (
        f"{'A mine' if options.mine else 'No mine'} at x {x:.2f} m, y {y:.2f} m, from {lesson.looks} looks: "
        f"the fused probability Ω goes from {lesson.before:.3f} to {lesson.after:.3f}; "
        f"the threshold is {model.threshold:.3f}."
    )
    lines = [message, f"Learners changed: {', '.join(lesson.agents) or 'none'}."]
    lines.append("The weights were updated." if lesson.reweighed else "The weights stay as they were.")
    lines.append(
        "The new model detects, but clears no ground until it is scored on new plots: "
        "maps evaluate RUN... --model FILE --out NEW_FILE"
    )
    if lesson.model.simulated and not model.simulated:
        lines.append("The ground was simulated, so the new model is too, and will not judge real ground.")
    return Result(data, "\n".join([*lines, f"Model: {data['model']}"]))


def _serve(run: Path, model: Path, out: Path) -> Result:
    from maps_bringup import addresses, network
    from maps_bringup.processes import NodeSpec, run_graph
    from maps_core.io.files import new_folder

    folder, domain = new_folder(out), addresses.free_domain()
    print(f"ROS_DOMAIN_ID={domain}, on loopback. New models go to {folder}", file=sys.stderr)
    update = [sys.executable, "-m", "maps_bringup", "feedback", str(run)]
    command = ["maps_nodes", "feedback", str(model.resolve()), str(folder), *update]
    run_graph([NodeSpec("feedback", command, network.private_environment(domain), vital=True)])
    raise Fault("the feedback node has ended")
