"""Compares the default pipeline with that of Florez-Lozano et al., in their three cases. All simulated."""

from collections.abc import Callable, Iterator
from functools import partial

from benchmarks.bench import Bench
from benchmarks.page import Table, at_most, target
from maps_lab.studies.paper import summary
from maps_lab.studies.paper.study import Repeat, StudyConfig, metric_of, paper_study
from maps_lab.studies.paper.summary import Mean, winners
from maps_lab.studies.paper.variations import DEFAULT, PAPER, VALIDATION


def agent_aucs(repeats: list[Repeat], pipeline: str) -> dict[str, Mean]:
    """The validation AUC of each agent's own classifier."""
    singles = [variation for repeat in repeats for variation in repeat.singles(pipeline)]
    agents = sorted({variation.agent for variation in singles})
    return {name: Mean.of(metric_of([v for v in singles if v.agent == name], VALIDATION)) for name in agents}


def best_in_hindsight(repeats: list[Repeat]) -> str:
    name, best = max(agent_aucs(repeats, DEFAULT).items(), key=lambda item: item[1].value)
    return f"`{name}` {best.value:.3f}"


def error_ratio(repeats: list[Repeat]) -> str:
    ratio = summary.error_ratio(repeats)
    return f"{ratio:.3f}; {at_most(ratio, 0.5)}"


def best_single_agent(repeats: list[Repeat]) -> str:
    alone = summary.single_auc(repeats, DEFAULT)
    return f"{alone}; {target('below Ω', alone.value < summary.auc(repeats, DEFAULT).value)}"


def accuracies(repeats: list[Repeat]) -> str:
    scores = [metric_of(winners(repeats, name), VALIDATION, "accuracy") for name in (PAPER, DEFAULT)]
    return ", ".join(
        f"{Mean.of(each).value:.2f}" for each in ([r.majority(VALIDATION) for r in repeats], *scores)
    )


def measure(bench: Bench) -> Iterator[Table]:
    study = paper_study(StudyConfig(bench.seeds(100, 5), every_alpha=False), bench.workers)
    lines: dict[str, Callable[[list[Repeat]], object]] = {
        summary.NAMES[name]: partial(summary.auc, pipeline=name) for name in summary.pipelines(study)
    }
    lines |= {
        "The default's 1 − AUC, over the paper's": error_ratio,
        "The default's single agent that cross-validates best": best_single_agent,
        "Its best single agent in hindsight, with no range guard": best_in_hindsight,
        "Accuracy: the majority class, the paper's, the default": accuracies,
    }
    rows = ([name, *map(cell, study.repeats.values())] for name, cell in lines.items())
    yield Table(["Validation AUC", *study.repeats], rows)
