import numpy as np

from maps_lab.swarm.evolution import findings, study
from maps_lab.swarm.evolution.study import BY_HAND, FIXED, RANDOM, VARIED, Controller, EvolutionConfig


def test_evolution_soon_pushes_further_than_random_weights():
    config = EvolutionConfig(generations=18, episodes=8)
    evolved, random = (study.make_controller(config, (kind, 4, 0)) for kind in (FIXED, RANDOM))
    assert evolved.learning[-1] > evolved.learning[0] + 0.2
    assert evolved.first > random.first + 0.5


def test_only_varied_evolution_leaves_the_first_world(monkeypatch):
    worlds = []
    monkeypatch.setattr(study, "distance", lambda weights, sectors, world, seed: worlds.append(world) or 0.0)
    study.evolve(2, False, 3, np.random.default_rng(0))
    assert set(worlds) == {study.FIRST_WORLD}
    worlds.clear()
    study.evolve(2, True, 3, np.random.default_rng(0))
    assert len(worlds) == 3 * 200 and len(set(worlds) - {study.FIRST_WORLD, study.SECOND_WORLD}) == 3


def test_each_verdict_follows_the_direction_of_its_effect():
    def verdicts(slope, gain, counts=range(2, 10)):
        controllers = [
            Controller(kind, sectors, np.empty(0), [], 2.0, 1 + slope * sectors + gain * (kind == VARIED))
            for kind in (FIXED, VARIED, BY_HAND, RANDOM)
            for sectors in counts
        ]
        return [test["verdict"] for test in findings.summary(controllers)["tests"]]

    assert verdicts(-0.01, 0.5) == ["holds"] * 4
    assert verdicts(0.01, -0.5) == ["the opposite holds"] * 4
    assert verdicts(-0.01, 0) == ["holds", "holds", "not shown", "not shown"]
    assert verdicts(-0.01, 0.5, (2, 4, 24)) == ["not shown"] * 4  # three runs can agree by chance
