"""`maps study`: compares decision methods and training splits, on simulated data or the user's."""

import argparse

from maps_bringup.commands import Commands, Result, add_command, add_inputs, add_options
from maps_bringup.options import (
    Option,
)
from maps_core.errors import UserError
from maps_core.io.arguments import between
from maps_core.io.files import dated_folder, new_folder
from maps_lab.workers import Workers, add_workers


def register(commands: Commands) -> None:
    parser = add_command(commands, "study", _study, "compare decision methods and training splits")
    add_inputs(parser, "*", " (default: simulate the experiment of the MAPS paper)")
    seeds = Option("N", "how many seeds, from --seed up (default: 1)", between(int, 1, 200), 1)
    fixed_aim = Option("", "do not learn the sensors' viewing angles, which saves a third of the time")
    add_options(parser, "group", "out", "optimiser", "seed", seeds=seeds, fixed_aim=fixed_aim)
    add_workers(parser)


def _study(options: argparse.Namespace) -> Result:
    if not options.inputs and (options.group or options.truth):
        raise UserError("--group and --truth go with tables or runs; give some, or leave them out")

    from maps_lab.datasets.inputs import read_inputs
    from maps_lab.studies.paper import summary
    from maps_lab.studies.paper.report import write_report
    from maps_lab.studies.paper.study import StudyConfig, input_study, paper_study

    plan = StudyConfig(
        range(options.seed, options.seed + options.seeds), not options.fixed_aim, options.optimiser
    )
    workers = Workers(options.jobs, options.cluster)
    samples = (
        read_inputs(options.inputs, options.truth, jobs=options.jobs, cluster=options.cluster)
        if options.inputs
        else None
    )
    out = new_folder(options.out or dated_folder("study"))
    study = input_study(samples, options.group, plan, workers) if samples else paper_study(plan, workers)
    sheet, report = out / "study.csv", out / "report.html"
    summary.write_csv(sheet, study)
    write_report(report, study)
    data = {"report": str(report), "csv": str(sheet)} | summary.plain(study)
    return Result(data, f"{summary.text(study)}\nReport: {report}")
