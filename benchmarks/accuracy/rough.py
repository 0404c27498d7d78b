"""The swarm's default in both worlds, beside silence and its rivals. All of it is simulated."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from benchmarks.accuracy.swarm import SEED, brief, played, with_interval
from benchmarks.bench import Bench
from benchmarks.page import Row, Table, target
from maps_swarm.episode import Experiment
from maps_swarm.records import HONEST
from maps_swarm.trial import WORLDS, Trial

SHIFT = 801_729_718  # of the seed; drawn after the default, the rivals and the liars were final
LIARS: dict[str, Any] = {"liars": 0.2, "liar_walk": "honest"}
# The least percentage right and the most minutes, against contrarians: the target, and then the aim.
GOALS = {"rough": ((97, 37), (99, 25)), "exact": ((99.7, 16), (99.7, 12))}
BAYES_BOTS = {"prior": "1500", "per_sender": "900", "walk": "bouncing"}

Times = dict[tuple[str, str], float]  # the default's mean minutes, by world and kind of liar


def beside_silence(bench: Bench, world: str, times: Times) -> Table:
    """The default and its silent control. Its times on the wide suite are added to `times`."""

    def row(name: str, episodes: int, kind: str = "contrarian", **settings: Any) -> Row:
        trial = {"world": world, "liar_kind": kind, **LIARS, **settings}
        heard, silent = (played(bench, episodes, messages=on, **trial) for on in (True, False))
        right, minutes = 100 * heard.measures["accuracy"].mean, heard.measures["minutes"].mean
        if not settings:
            times[world, kind] = minutes
        goals = [target("≥ silence − 0.5", right >= 100 * silent.measures["accuracy"].mean - 0.5)]
        if kind == "contrarian" and not settings:
            goals += [
                target(f"{word}{least:g} % in {most} min", right >= least and minutes <= most)
                for word, (least, most) in zip(("", "aim "), GOALS[world], strict=True)
            ]
        elif world == "exact" and not settings:
            goals.append(target("≥ 98 %", right >= 98))
        return (
            name,
            heard.episodes,
            with_interval(heard, "accuracy"),
            f"{minutes:.1f}",
            with_interval(silent, "accuracy"),
            f"{silent.measures['minutes'].mean:.1f}",
            "; ".join(goals),
        )

    return Table(
        [
            f"{world.title()} world",
            "Episodes",
            "Right, %",
            "Minutes",
            "Silent: right, %",
            "Minutes",
            "Target",
        ],
        [
            row("Contrarians", 5),
            row("The worst `sybil`", 2, "sybil"),
            row("The worst `ambush`", 3, "ambush"),
            row("`shapes`, contrarians", 1, suite="shapes"),
            row("`shapes`, the worst `ambush`", 1, "ambush", suite="shapes"),
            row("Ratio 0.51, contrarians", 3, ratios=(0.51,)),
            row("Ratio 0.51, the worst `ambush`", 3, "ambush", ratios=(0.51,)),
        ],
    )


def changes_of_mind(bench: Bench) -> Table:
    """Each agent's commitment beside its first provisional answer, to which it would commit in silence.

    Separate silent episodes soon diverge, so their difference is mostly chance. This comparison is paired.
    """

    def row(kind: str) -> Row:
        trial = Trial(world="rough", ratios=(0.51,), liar_kind=kind, limit=bench.size(500, 10), **LIARS)
        experiment, counts = Experiment(trial), np.zeros((2, 2), int)
        for scenario, number in product(experiment.scenarios, range(bench.size(3, 1))):
            episode = experiment.episode(scenario, SEED + bench.shift, number)
            answers = episode.minds.states.view(episode.strategy.state)[:, 0]["answer"]
            first = np.zeros_like(answers)
            while not episode.over:
                episode.advance(10)
                first = np.where(first, first, answers)
            right = np.array([first, episode.world.bodies["commit"]]) == episode.truth
            np.add.at(counts, tuple(right[:, episode.roles["liar"] == HONEST].astype(int)), 1)
        return f"`{kind}`", f"{counts.sum():,}", counts[0, 1], counts[1, 0]

    columns = ["Rough world, ratio 0.51", "Honest agents", "Put right by waiting", "Put wrong by waiting"]
    return Table(columns, [row("contrarian"), row("ambush")])


def rivals(bench: Bench, times: Times) -> Table:
    def row(strategy: str, options: dict[str, str] | None = None, **settings: Any) -> Row:
        cells = []
        for (world, kind), minutes in times.items():
            if strategy == "silent-walker":  # for as long as the default, counting its late start
                options = {"minutes": f"{minutes - WORLDS[world].late / 2:.1f}"}
            trial = {"strategy": strategy, "options": options or {}, "world": world, "limit": 120}
            cells.append(brief(played(bench, 1, liar_kind=kind, **trial | LIARS | settings)))
        return f"`{strategy}`", *cells

    return Table(
        ["Rival", *(f"{world.title()}, `{kind}`" for world, kind in times)],
        [
            *(row(name) for name in ("silent-walker", "survey", "dbht", "w-msr")),
            row("bayes-bots", BAYES_BOTS),
            row("cross-inhibition", limit=75),
        ],
    )


def other_tasks(bench: Bench) -> Table:
    def row(name: str, **settings: Any) -> Row:
        summary = played(bench, 1, **{"world": "rough", **LIARS} | settings)
        return name, summary.episodes, brief(summary), f"{summary.measures['share_error'].mean:.3f}"

    return Table(
        ["`cross-check`, rough world, contrarians", "Episodes", "Right, % / minutes", "Error of the share"],
        [
            row("No liars", liars=0),
            row("60 % liars", liars=0.6),
            row("`sureness=1`, in the exact world", world="exact", options={"sureness": "1"}),
            row("`sureness=2`", options={"sureness": "2"}),
            row("`precision=0.02`", options={"precision": "0.02"}),
            row("Messages of 1 bit", message_bits=1),
            row("Four colours, of which the most common has 0.4", colours=4, ratios=(0.4,)),
            row("Sensing noise of 0 to 0.2, rising by 0.1 an hour", sensing_spread=0.2, sensing_fade=0.1),
            row(
                "A change at 30 minutes of 90, `memory=25`",
                change=bench.size(30, 10),
                limit=90,
                options={"memory": "25"},
            ),
            row("Five times the slip and the turns", slip=0.1, veer=0.01),
            row("Five times the boxes", boxes=0.11),
            row("300 x 40 cells", width=300, height=40),
            row("25 agents on 38 x 38", agents=25, width=38, height=38),
        ],
    )


def measure(bench: Bench) -> Iterator[Table]:
    bench = replace(bench, shift=bench.shift + SHIFT)
    times: Times = {}
    yield from (beside_silence(bench, world, times) for world in GOALS)
    yield changes_of_mind(bench)
    yield rivals(bench, times)
    yield other_tasks(bench)
