"""The swarm's accuracy and time, beside those of Wise, Hussein and El-Fiqi. All of it is simulated."""

from collections.abc import Iterator
from typing import Any

from benchmarks.bench import Bench
from benchmarks.page import Row, Table, target
from maps_lab.swarm.batch import run
from maps_lab.swarm.report import interval
from maps_swarm.episode import Experiment
from maps_swarm.measures import Summary, summarise
from maps_swarm.trial import Trial

SEED = 510_315_959  # chosen after the strategies were final, so they are not tuned to it
PAPER: dict[str, Any] = {"suite": "paper", "start": "column"}
COLUMNS = "Episodes", "Right, %", "Minutes", "Target"

Range = tuple[float, float]


def played(bench: Bench, episodes: int, **settings: Any) -> Summary:
    """The summary of a trial with these settings, on fewer and easier floors in a quick run."""
    small: dict[str, Any] = {"layouts": ("scattered",), "ratios": (0.75,), "limit": 30} if bench.quick else {}
    experiment = Experiment(Trial(**settings | small))
    return summarise(run(experiment, bench.size(episodes, 1), SEED + bench.shift, bench.workers))


def with_interval(summary: Summary, measure: str) -> str:
    """The percentage right or the minutes, with its 95 % interval."""
    return interval(summary.measures[measure], 100 if measure == "accuracy" else 1) or ""


def brief(summary: Summary) -> str:
    """The percentage right / the mean minutes."""
    return f"{100 * summary.measures['accuracy'].mean:.1f} / {summary.measures['minutes'].mean:.3g}"


def measure(bench: Bench) -> Iterator[Table]:
    def row(
        name: str, episodes: int, right: Range | None = None, time: Range | None = None, **settings: Any
    ) -> Row:
        summary = played(bench, episodes, **{"strategy": "survey", "liars": 0.2} | settings)
        cells, goals = [], []
        for measure, scale, bounds, unit in (("accuracy", 100, right, "%"), ("minutes", 1, time, "min")):
            mean = scale * summary.measures[measure].mean
            cells.append(with_interval(summary, measure))
            if bounds:
                goals.append(target("{:g} to {:g} ".format(*bounds) + unit, bounds[0] <= mean <= bounds[1]))
        return name, f"{summary.episodes:,}", *cells, "; ".join(goals)

    yield Table(
        ["The paper's suite, from the column", *COLUMNS],
        [
            ("Published, with no liars", 90, 99.74, 5.11),
            row("`wise`, no liars", 100, (99.2, 99.8), (4.3, 4.5), strategy="wise", liars=0, **PAPER),
            row("`wise`, 30 % liars", 100, (61, 66), strategy="wise", liars=0.3, **PAPER),
            *(
                row(
                    f"`transect`, {n} % liars",
                    100,
                    (99.74, 100),
                    (0, 2.2),
                    strategy="transect",
                    liars=n / 100,
                    **PAPER,
                )
                for n in (0, 10, 20, 30)
            ),
            row("`wise-learned`, no liars", 100, (99, 100), strategy="wise-learned", liars=0, **PAPER),
            row(
                "`machine-education`, no liars; published: 98.2 % in 23",
                3,
                strategy="machine-education",
                liars=0,
                **PAPER,
            ),
        ],
    )
    hasty = {"first_tolerance": "0.05"}
    yield Table(
        ["The wide suite, from random starts, with 20 % liars", *COLUMNS],
        [
            row("`wise`, contrarians", 10, strategy="wise"),
            row("`survey`, contrarians", 30, (99.7, 100), (0, 13)),
            row("Mimics", 20, (99.5, 100), liar_kind="mimic"),
            row("The control, with no messages", 3, messages=False),
            row("Blockers", 3, liar_kind="blocker"),
            *(
                row(f"{kind.title()}s with the honest walk", 10, liar_kind=kind, liar_walk="honest")
                for kind in ("forger", "jammer", "contrarian")
            ),
            row("30 % of those", 5, liars=0.3, liar_walk="honest"),
            row("`first_tolerance=0.05`, contrarians", 10, options=hasty),
            row("The same, with the honest walk", 10, options=hasty, liar_walk="honest"),
        ],
    )
    noisy = {"sensing_noise": 0.1, "message_noise": 0.1, "message_loss": 0.2}
    yield Table(
        ["`survey` elsewhere, with 20 % contrarians", *COLUMNS[:-1]],
        [
            each[:-1]
            for each in (
                row("The `shapes` suite", 10, suite="shapes"),
                row("From the column", 5, start="column"),
                row("10 % sensing noise, 10 % message noise and 20 % loss", 5, None, None, **noisy),
                *(
                    row(f"{w} x {h} cells", 2, width=w, height=h)
                    for w, h in ((40, 40), (75, 75), (300, 40), (400, 300))
                ),
                row("5 agents", 5, agents=5),
                row("10 agents", 10, agents=10),
                row("25 agents on 38 x 38", 10, agents=25, width=38, height=38),
                row(
                    "1,000 agents on 500 x 500, two layouts",
                    1,
                    agents=1000,
                    width=500,
                    height=500,
                    layouts=("diagonal", "blobs"),
                ),
            )
        ],
    )
