"""`maps swarm predict`, `deploy`, `evolve`, `tune` and `dispatch`."""

import argparse
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from maps_bringup.commands import Commands, Result, add_command, add_options
from maps_bringup.options import Option, from_values
from maps_bringup.swarm_options import RUNNING, TRIAL, experiment_of
from maps_core.errors import UserError
from maps_core.io.arguments import between
from maps_core.io.files import dated_folder, new_folder
from maps_lab.workers import Workers, add_jobs, add_workers


def _count(words: str, low: int, high: int) -> Option:
    return Option("N", words, between(int, low, high))


def _counts(words: str, low: int, high: int) -> Option:
    def read(text: str) -> tuple[int, ...]:
        return tuple(dict.fromkeys(map(between(int, low, high), text.split(","))))

    return Option("N,M", words, read)


# The default case of `predict`, in which `voter` and `majority` each end right in 20 to 80 % of episodes.
_URN_FLOOR = {"layouts": ["scattered"], "ratios": ["0.58"], "width": "50", "height": "50"}
_URN_TRIAL = {name: option for name, option in TRIAL.items() if name != "suite"} | {
    "strategy": Option("NAME", "voter (the default), majority, or another that never commits", str, "voter"),
    "layouts": TRIAL["layouts"]._replace(metavar="NAME", help="the floor's pattern (default: scattered)"),
    "ratios": TRIAL["ratios"]._replace(metavar="R", help="the majority colour's share (default: 0.58)"),
    "width": Option("CELLS", "the floor's width (default: 50)"),
    "height": Option("CELLS", "the floor's height (default: 50)"),
    "agents": Option("N", "the size of the swarm to predict (default: 20)", default="20"),
    "liars": Option("SHARE", "the share of it that lies (default: 0.05)", default="0.05"),
}
_PREDICT = {
    "fit_agents": _count("the size of the swarm that the urn is fitted to (default: 30)", 3, 30_000),
    "fit_liars": Option(
        "SHARE", "it is fitted to this share and to none (default: 0.1)", between(float, 0, 1)
    ),
    "fit_episodes": _count("episodes of each colour and share for the fit (default: 80)", 1, 10_000),
    "sizes": _counts("other sizes to predict and measure (default: 15,40)", 2, 30_000),
    "episodes": _count(
        "episodes of each colour per swarm, tripled for the one predicted (default: 200)", 1, 100_000
    ),
}
# These are the fields of a `Site`, which checks them itself.
_SITE = {
    "robots": Option("N", "how many robots, up to 200 (default: 30)"),
    "side": Option("METRES", "the side of the square field, 30 to 500 (default: 150)"),
    "obstacles": Option("SHARE", "the share of the field that obstacles cover, up to 0.5 (default: 0.2)"),
    "noise": Option("DB", "the standard deviation of a signal strength reading (default: 2)"),
    "minutes": Option("N", "the time to deploy, and then to heal, up to 240 (default: 40)"),
    "failures": Option("SHARE", "the share of the robots that fail once deployed (default: 0.3)"),
}
_DEPLOY = {
    "episodes": _count("how many fields (default: 100; 1 with --ros)", 1, 1000),
    "ros": Option("", "play the hybrid method's first field as ROS nodes"),
    "processes": RUNNING["processes"],
    "patience": RUNNING["patience"],
}
_EVOLVE = {
    "quick": Option("", "a smaller study, of about a minute: 2,4,24 sectors, 30 generations, 1 repeat"),
    "sectors": _counts("numbers of camera sectors (default: 2,3,4,8,12,24)", 1, 72),
    "generations": _count("generations of 200 children (default: 45)", 1, 10_000),
    "repeats": _count("evolutions for each number of sectors and kind of world (default: 4)", 1, 100),
    "episodes": _count("episodes that score a controller in each world (default: 40)", 1, 10_000),
}
_TUNE = {
    "optimiser": Option("NAME", "pso_awl (the default), pso, genetic, differential and so on", str.lower),
    "topology": Option(
        "NAME", "of pso or pso_awl: global, ring, von_neumann (the default) or gidn", str.lower
    ),
    "vary": Option(
        "NAME=LOW:HIGH",
        "the settings to search, with commas (default: all numbers, from a tenth to ten times their values)",
        lambda text: tuple(text.split(",")),
    ),
    "budget": _count("how many candidates to try (default: 120)", 4, 100_000),
    "size": _count("candidates in a generation (default: 12)", 4, 1000),
    "minute_cost": Option(
        "POINTS",
        "percentage points of accuracy that a minute is worth (default: 0.1)",
        between(float, 0, 1e6),
    ),
    "episodes": _count("episodes of each scenario for each candidate (default: 1)", 1, 100_000),
    "test_episodes": _count("held-out episodes of each scenario (default: 10)", 2, 100_000),
}
_DISPATCH = {
    "iterations": _count("iterations of each search (default: 2000)", 1, 100_000),
    "runs": _count("searches by each method on each topology (default: 10)", 1, 100),
}


def register(actions: Commands) -> None:
    """Add these commands to those of `maps swarm`."""
    for name, handler, summary, options in (
        ("predict", _predict, "predict a strategy at other sizes, by an urn model", _URN_TRIAL | _PREDICT),
        ("evolve", _evolve, "evolve box-pushing controllers, and measure their reality gap", _EVOLVE),
        ("tune", _tune, "fit a strategy's settings with an optimiser", TRIAL | _TUNE),
        ("dispatch", _dispatch, "compare particle swarms on a power dispatch problem", _DISPATCH),
    ):
        parser = add_command(actions, name, handler, summary)
        add_options(parser, "out", "seed", **options)
        add_workers(parser)
    deploy = add_command(actions, "deploy", _deploy, "spread robots into a radio mesh, by signal strength")
    add_options(deploy, "out", "seed", **_SITE, **_DEPLOY)
    add_jobs(deploy)


def _folder(options: argparse.Namespace, name: str) -> Path:
    return new_folder(options.out or dated_folder(name))


def _text(tables: Sequence[tuple[list[str], list[list[str]]]], report: object) -> str:
    """Tables for the terminal, and where the report is."""
    lines = []
    for columns, rows in tables:
        widths = [max(map(len, cells)) for cells in zip(columns, *rows, strict=True)]
        lines += ["  ".join(map(str.ljust, cells, widths)).rstrip() for cells in (columns, *rows, [])]
    return "\n".join([*lines, f"Simulated. Report: {report}"])


def _predict(options: argparse.Namespace) -> Result:
    from maps_lab.swarm.prediction import report
    from maps_lab.swarm.prediction.study import PredictionConfig, predict

    given = {name: value for name, value in vars(options).items() if value is not None}
    experiment = experiment_of(given if options.floor else _URN_FLOOR | given)
    out, workers = _folder(options, "predict"), Workers(options.jobs, options.cluster)
    prediction = predict(experiment, from_values(PredictionConfig, given), workers)
    result = report.write_report(out, prediction)
    return Result(result, _text(report.tables(prediction), result["report"]))


def _deploy(options: argparse.Namespace) -> Result:
    from maps_lab.swarm.deployment import report
    from maps_lab.swarm.deployment.study import compare, seeds_of
    from maps_swarm.relay.field import Site
    from maps_swarm.trial import parse

    if not options.ros and (options.processes or options.patience):
        raise UserError("--processes and --patience are for the ROS graph; add --ros")
    site = parse(Site, {name: value for name in _SITE if (value := getattr(options, name)) is not None})
    seeds = seeds_of(options.seed, options.episodes or (1 if options.ros else 100))
    out, hybrid = _folder(options, "deploy"), None
    if options.ros:
        from maps_bringup.relay_graph import deploy_on_ros

        hybrid = deploy_on_ros(site, seeds[0], options.processes or 1, options.patience)
    comparison = compare(site, seeds, Workers(options.jobs), hybrid)
    result = report.write_report(out, comparison, options.ros)
    return Result(result, _text(report.tables(comparison), result["report"]))


def _evolve(options: argparse.Namespace) -> Result:
    from maps_lab.swarm.evolution.findings import tables
    from maps_lab.swarm.evolution.report import write_report
    from maps_lab.swarm.evolution.study import QUICK, EvolutionConfig, run_study

    given = {name: value for name, value in vars(options).items() if value is not None}
    config = from_values(EvolutionConfig, (asdict(QUICK) if options.quick else {}) | given)
    out = _folder(options, "evolve")
    result = write_report(out, config, run_study(config, Workers(options.jobs, options.cluster)))
    heading = "Metres pushed in the first world / in the second, which stands in for real robots:\n"
    return Result(result, heading + _text(tables(result), result["report"]))


def _tune(options: argparse.Namespace) -> Result:
    from maps_lab.swarm.tuning import report
    from maps_lab.swarm.tuning.search import TuningConfig, tune

    config, trial = from_values(TuningConfig, vars(options)), experiment_of(vars(options)).trial
    out = _folder(options, "tune")
    tuning = tune(trial, config, Workers(options.jobs, options.cluster))
    result = report.write_report(out, tuning)
    heading = "On held-out episodes, these settings are {verdict}: --set {set}\n".format_map(result)
    return Result(result, heading + _text([report.table(tuning)], result["report"]))


def _dispatch(options: argparse.Namespace) -> Result:
    from maps_lab.studies.dispatch.report import tables, write_report
    from maps_lab.studies.dispatch.study import DispatchConfig, run_study

    config, out = from_values(DispatchConfig, vars(options)), _folder(options, "dispatch")
    runs = run_study(config, Workers(options.jobs, options.cluster))
    result = write_report(out, config, runs)
    return Result(result, _text(tables(runs), result["report"]))
