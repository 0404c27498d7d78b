"""Speed of the swarm's batch engine, through the command line, Python and ROS."""

import time
from collections.abc import Iterator
from typing import Any

from benchmarks.bench import Bench
from benchmarks.page import PAGE, Row, Table, at_least, target, within
from benchmarks.watched import Cost, watch
from maps_swarm.episode import Experiment
from maps_swarm.trial import Trial

# Million agent-steps per CPU second of `wise` in Mesa 3.3, timed separately on the same kind of machine.
MESA = 0.327
TENFOLD = {"agents": 1000, "width": 500, "height": 500}


def run(options: str, *more: object) -> Cost:
    return watch("swarm", "run", *options.split(), *more)


def from_python(strategy: str, episodes: int, **size: Any) -> float:
    """Million agent-steps per CPU second, including the generation of each floor."""
    experiment = Experiment(Trial(strategy, layouts=("scattered",), limit=60, **size))
    experiment.episode(experiment.scenarios[0], 0, 0).play()
    began = time.process_time()
    outcomes = [
        experiment.episode(name, 1, n).play() for name in experiment.scenarios for n in range(episodes)
    ]
    return sum(outcome.agent_steps for outcome in outcomes) / (time.process_time() - began) / 1e6


def from_command(strategy: str, episodes: int, **size: int) -> float:
    """Million agent-steps per CPU second of stepping only, as the command reports it."""
    options = " ".join(f"--{name} {value}" for name, value in size.items())
    result = run(
        f"--strategy {strategy} --layouts scattered --limit 60 --episodes {episodes} {options}"
    ).result
    return result["agent_steps"] / result["cpu_seconds"] / 1e6


def measure(bench: Bench) -> Iterator[Table]:
    rows: list[Row] = [("`wise` in Mesa 3.3", f"{MESA:.2f}")]
    for strategy in ("wise", "survey", "cross-check"):
        for interface, rate in (("`maps swarm run`", from_command), ("`Episode.play()`", from_python)):
            usual, large = rate(strategy, bench.size(20, 1)), rate(strategy, 1, **bench.size(TENFOLD, {}))
            goals = [at_least(usual, 20)] if strategy == "wise" else []
            goals.append(target("flat", large >= 0.75 * usual))
            rows.append([f"`{strategy}`, {interface}", f"{usual:.1f}", f"{large:.1f}", "; ".join(goals)])
    yield Table(["Million agent-steps per CPU second", "100 agents", "1,000 on 500 x 500", "Target"], rows)

    def warm(options: str, *more: object) -> float:
        return min(run(f"--episodes 1 {options}", *more).seconds for _ in range(bench.size(3, 1)))

    def on_ros(agents: int) -> float:
        options = f"--ros --strategy wise --layouts scattered --ratios 0.75 --limit {bench.size(5, 0.1)}"
        return run(options, "--agents", agents).result["ticks_per_second"]

    one, own = "--layouts blobs --ratios 0.55", PAGE.parents[1] / "examples/own-strategy/show_of_hands.py"
    few, many = on_ros(10), on_ros(100)
    yield Table(
        ["`maps swarm run`, warm", "Measured", "Target"],
        [
            within("One episode of each colour", warm(one), 2, "s"),
            within("One of each of 48 scenarios, of `survey`", warm("--strategy survey"), 2, "s"),
            within("The same, of the default", warm(""), 2, "s"),
            within(
                "One of each colour, of a strategy in a user's file", warm(one, "--strategy", own), 2, "s"
            ),
            ("`--ros`, 10 nodes", f"{few:.0f} ticks a second"),
            ("`--ros`, 100 nodes", f"{many:.0f} ticks a second", at_least(many, 40)),
        ],
    )
