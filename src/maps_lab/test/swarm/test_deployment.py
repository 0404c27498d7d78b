import numpy as np

from maps_lab.swarm.deployment.study import Comparison, Curves, compare, seeds_of
from maps_lab.workers import Workers
from maps_swarm.relay.field import Site


def test_the_time_is_that_to_reach_most_of_the_baselines_final_coverage():
    def curves(*coverage):
        values = np.tile(coverage, (1, 2, 1))
        return Curves(values, values)

    results = {
        "random": curves(0, 0.1, 0.2, 0.48, 0.5),
        "quick": curves(0, 0.476, 0.6, 0.9, 0.9),
        "poor": curves(0, 0.4, 0.47, 0.47, 0.47),
    }
    summaries = [Comparison(Site(), [0], results, {}).summary(method) for method in results]
    assert [(each["minutes"], each["sooner"]) for each in summaries] == [(0.5, 0), (1 / 6, 1), (None, 0)]


def test_the_hybrid_method_is_sooner_than_its_baseline_and_heals():
    comparison = compare(Site(minutes=30), seeds_of(2, 6), Workers(1))
    hybrid, random = comparison.summary("hybrid"), comparison.summary("random")
    assert hybrid["minutes"] < 0.7 * random["minutes"]
    assert hybrid["connectivity"] > 0.98
    assert hybrid["damaged"]["connectivity"] < 0.9 < hybrid["healed"]["connectivity"]
