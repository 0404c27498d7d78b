"""What the controllers' scores say about the reality gap: the distance lost between the two worlds."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import kendalltau, mannwhitneyu

from maps_core.aliases import JsonObject
from maps_lab.swarm.evolution.study import BY_HAND, FIXED, RANDOM, VARIED, Controller

KINDS = {
    FIXED: "evolved in the first world",
    VARIED: "evolved in varied worlds",
    BY_HAND: "hand-written",
    RANDOM: "random weights",
}
_SIGNIFICANCE = 0.05


def of_kind(controllers: Sequence[Controller], kind: str, sectors: int | None = None) -> list[Controller]:
    """The controllers of one kind, with any number of sectors unless one is given."""
    return [each for each in controllers if each.kind == kind and sectors in (None, each.sectors)]


def means(controllers: Sequence[Controller]) -> dict[str, float]:
    """The mean distance in each world, and the gap between them."""
    first, second = np.mean([(each.first, each.second) for each in controllers], axis=0).tolist()
    return {"first_world": first, "second_world": second, "gap": first - second}


def summary(controllers: Sequence[Controller]) -> JsonObject:
    """What `maps swarm evolve --json` prints, but for the files' paths."""
    counts = sorted({each.sectors for each in controllers})
    return {
        "source": "simulated",
        **{kind: means(of_kind(controllers, kind)) for kind in KINDS},
        "sectors": [
            {"sectors": count} | {kind: means(of_kind(controllers, kind, count)) for kind in KINDS}
            for count in counts
        ],
        "tests": tests(controllers),
    }


def tests(controllers: Sequence[Controller]) -> list[JsonObject]:
    """Two-sided tests, with one value for each evolution. An effect above zero supports the claim."""
    fixed, varied = of_kind(controllers, FIXED), of_kind(controllers, VARIED)
    counts = [each.sectors for each in fixed]
    gaps, varied_gaps = ([each.first - each.second for each in some] for some in (fixed, varied))
    losses, varied_losses = ([-each.second for each in some] for some in (fixed, varied))
    results = []
    for claim, values in (("narrow the gap", gaps), ("push further in the second world", losses)):
        if len(set(counts)) > 1 and len(set(values)) > 1:
            results.append(_result(f"Fewer sectors {claim}", "Kendall's τ", *kendalltau(counts, values)))
    for claim, values, others in (
        ("narrow the gap", gaps, varied_gaps),
        ("push further in the second world", losses, varied_losses),
    ):
        effect, p = float(np.mean(values) - np.mean(others)), mannwhitneyu(values, others).pvalue
        results.append(_result(f"Varied worlds {claim}", "m, by Mann-Whitney", effect, p))
    return results


def _result(claim: str, measure: str, effect: float, p: float) -> JsonObject:
    verdict = "not shown" if p >= _SIGNIFICANCE else "holds" if effect > 0 else "the opposite holds"
    return {"claim": claim, "measure": measure, "effect": float(effect), "p": float(p), "verdict": verdict}


def tables(result: JsonObject) -> list[tuple[list[str], list[list[str]]]]:
    """The columns and rows of two tables, from a `summary`: the distances, and the tests."""
    rows: list[JsonObject] = [*result["sectors"], result | {"sectors": "Mean"}]
    distances = [
        [str(row["sectors"]), *("{first_world:z.2f} / {second_world:z.2f}".format_map(row[k]) for k in KINDS)]
        for row in rows
    ]
    verdicts = [
        [test["claim"], f"{test['effect']:+.2f} ({test['measure']})", f"{test['p']:.2g}", test["verdict"]]
        for test in result["tests"]
    ]
    return [
        (["Sectors", *(words.capitalize() for words in KINDS.values())], distances),
        (["Claim", "Effect", "p", "Verdict"], verdicts),
    ]
