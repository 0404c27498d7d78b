"""`maps swarm run`, `watch`, `sweep`, `attack`, `teach` and `strategies`."""

import argparse
from pathlib import Path

from maps_bringup.commands import Commands, Result, _swarm_studies, add_command, add_options
from maps_bringup.options import (
    SHARED,
    Option,
    from_values,
)
from maps_bringup.swarm_options import RUNNING, TRIAL, experiment_of, trial_of
from maps_core.errors import UserError, suggest
from maps_core.io.arguments import between
from maps_lab.workers import Workers, add_workers

# These are fields of a `Curriculum`, which checks them itself.
_CURRICULUM = {
    "method": Option("NAME", "deep (DQN and PPO; the default), or tabular (Q-learning, with no PyTorch)"),
    "skills": Option("A,B", "which skills to train, from 1.1, 1.2, 2, 3 and 4 (default: all)"),
    "effort": Option("TIMES", "a factor on the length of training, 0.01 to 1000 (default: 1)"),
    "limit": Option("MINUTES", "each training episode's limit (default: 3 to 250, by skill; Wise uses 250)"),
}
_MAX_LINES = 100  # of a sweep's results in the terminal


def register(commands: Commands) -> None:
    summary = "run, watch and train swarms that decide a floor's majority colour"
    swarm = commands.add_parser("swarm", help=summary, description=summary)
    actions = swarm.add_subparsers(required=True, metavar="COMMAND")
    resumable = Option("DIR", "a new folder, or that of an interrupted job to continue it", Path)

    run = add_command(actions, "run", _run, "play episodes of each scenario, and measure accuracy and time")
    _add_trial(run)
    add_options(run, ros=Option("", "run a ROS node for the grid and for each agent"), **RUNNING)
    add_workers(run)

    watch = add_command(actions, "watch", _watch, "show one episode in the terminal, or save it as a GIF")
    _add_trial(watch)
    add_options(
        watch,
        scenario=Option("NAME", "the scenario to show, such as blobs-0.55-white (default: the first)"),
        episode=Option("N", "which of its episodes to show (default: 0)", between(int, 0, 100_000), 0),
        pace=Option("N", "ticks a second (default: 45)", between(int, 1, 10**6), 45),
        save=Option("FILE.gif", "save an animation instead", Path),
    )

    sweep = add_command(actions, "sweep", _sweep, "run a grid of settings, and write tables and a report")
    sweep.add_argument("file", type=Path, metavar="FILE", help="a sweep file, or the name of a shipped one")
    episodes = Option("N", "episodes of each scenario (default: the file's)", RUNNING["episodes"].read)
    seed = Option("N", "the random seed (default: the file's)", SHARED["seed"].read)
    add_options(sweep, out=resumable, episodes=episodes, seed=seed)
    add_workers(sweep)

    attack = add_command(
        actions, "attack", _attack, "search a liar's settings for the worst case for a strategy"
    )
    _add_trial(attack)
    add_options(
        attack,
        episodes=Option(
            "N", "episodes of each scenario, for each try (default: 1)", RUNNING["episodes"].read, 1
        ),
        tries=Option(
            "N",
            "random settings to try, before refining the worst (default: 12)",
            between(int, 0, 10_000),
            12,
        ),
    )
    add_workers(attack)

    teach = add_command(actions, "teach", _teach, "train the agents' skills by reinforcement learning")
    episodes = Option("N", "test episodes of each of 18 scenarios (default: 5)", between(int, 1, 1000), 5)
    add_options(teach, "seed", out=resumable, episodes=episodes, **_CURRICULUM)
    add_workers(teach)

    add_command(actions, "strategies", _strategies, "list the built-in strategies and their settings")
    _swarm_studies.register(actions)


def _add_trial(parser: argparse.ArgumentParser) -> None:
    add_options(parser, "seed", **TRIAL)
    words = "the same as --messages false"
    parser.add_argument("--no-messages", dest="messages", action="store_const", const="false", help=words)


def _run(options: argparse.Namespace) -> Result:
    from maps_swarm.measures import summarise

    if options.ros and options.cluster:
        raise UserError("--ros runs on this machine alone; remove it or --cluster")
    if not options.ros and (options.processes or options.pace or options.patience):
        raise UserError("--processes, --pace and --patience are for the ROS graph; add --ros")
    experiment, warning = experiment_of(vars(options)), ""
    extra: dict[str, object] = {}
    if options.ros:
        from maps_bringup.swarm_graph import SwarmRun, run_on_ros

        outcomes, lost, rate = run_on_ros(experiment, from_values(SwarmRun, vars(options)))
        extra = {"lost": lost, "ticks_per_second": rate}
        if lost:
            warning = f"\n{len(lost)} agents died; each counts as wrong unless it had committed."
    else:
        from maps_lab.swarm.batch import run

        workers = Workers(options.jobs, options.cluster)
        outcomes = run(experiment, options.episodes or 10, options.seed, workers)
    summary = summarise(outcomes)
    data = {"strategy": experiment.trial.strategy, "source": "simulated"}
    return Result(data | summary.data() | extra, summary.text() + warning)


def _watch(options: argparse.Namespace) -> Result:
    from maps_core.io.json_values import none_if_nan
    from maps_lab.swarm.watching import animate, watch

    experiment = experiment_of(vars(options))
    scenario = options.scenario or experiment.scenarios[0]
    if scenario not in experiment.scenarios:
        raise UserError(f"--scenario: '{scenario}' is unknown; {suggest(scenario, experiment.scenarios)}")
    episode = experiment.episode(scenario, options.seed, options.episode)
    if options.save:
        animate(episode, options.save, options.pace)
    else:
        watch(episode, options.pace)
    outcome = episode.outcome()
    data = {name: none_if_nan(value) for name, value in vars(outcome).items()}
    text = f"{scenario}: {100 * outcome.accuracy:.1f} % right in {outcome.minutes:.2f} minutes (simulated)."
    if options.save:
        return Result(data | {"animation": str(options.save.resolve())}, f"{text}\nAnimation: {options.save}")
    return Result(data, text)


def _sweep(options: argparse.Namespace) -> Result:
    from maps_core.share import shipped
    from maps_lab.swarm.sweep import run_sweep

    path: Path = options.file
    if not path.suffix and not path.is_file():
        known = {each.stem: each for each in sorted(shipped("sim/swarm").glob("*.yaml"))}
        if str(path) not in known:
            raise UserError(f"{path}: neither a file nor a shipped sweep; {suggest(str(path), known)}")
        path = known[str(path)]
    name = path.resolve().parent.name if path.stem == "sweep" else path.stem
    out = options.out or Path("runs", f"sweep-{name}")  # not dated, so that the same command resumes
    result = run_sweep(path, out, Workers(options.jobs, options.cluster), options.episodes, options.seed)
    text = "{trials} trials, {episodes} simulated episodes ({played} played now).\n"
    text = (text + "Report: {report}\nTables: {summary}, {table}").format_map(result)
    lines = [f"{100 * r['accuracy']:8.2f}{r['minutes']:9.2f}  {r['trial']}" for r in result["results"]]
    table = ["Right, %  Minutes  Trial", *lines] if len(lines) <= _MAX_LINES else []
    return Result(result, "\n".join([*table, text]))


def _attack(options: argparse.Namespace) -> Result:
    from maps_lab.swarm.attack import search

    defaults = {"liars": options.liars or "0.2", "liar_kind": options.liar_kind or "ambush"}
    workers = Workers(options.jobs, options.cluster)
    found = search(trial_of(vars(options) | defaults), options.tries, options.episodes, options.seed, workers)
    return Result(found.data(), found.text())


def _teach(options: argparse.Namespace) -> Result:
    from maps_lab.swarm.teaching.curriculum import Curriculum, teach
    from maps_lab.swarm.teaching.report import headlines
    from maps_swarm.learning.skills import skill_named
    from maps_swarm.trial import parse

    given = {name: value for name in (*_CURRICULUM, "seed") if (value := getattr(options, name)) is not None}
    if "skills" in given:
        words = given["skills"].replace(" ", "").split(",")
        parts = [part for word in words for part in (("1.1", "1.2") if word in ("1", "1.0") else (word,))]
        given["skills"] = sorted({skill_named(part).name for part in parts})
    curriculum = parse(Curriculum, given)
    out = options.out or Path("runs", f"teach-{curriculum.method}")
    result = teach(curriculum, out, options.episodes, Workers(options.jobs, options.cluster))
    lines = [*headlines(result["skills"]), f"Simulated. Report: {result['report']}"]
    return Result(result, "\n".join([*lines, f"Policies: {out}/skill-*.json"]))


def _strategies(options: argparse.Namespace) -> Result:
    from maps_swarm.strategy import describe, names

    described = [describe(name) for name in names()]
    lines = [
        f"{strategy['name']}\n  {strategy['summary']}\n  "
        + " ".join(f"{key}={value}" for key, value in strategy["settings"].items())
        for strategy in described
    ]
    return Result({"strategies": described}, "\n".join(lines))
