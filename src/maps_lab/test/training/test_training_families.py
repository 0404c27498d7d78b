"""What every learner of β and every rule of Ω must do. A new member is tested just by being there."""

import itertools
import json

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier

from maps_core import fusion, registry
from maps_core import learners as forms
from maps_core.io.json_reader import JsonReader
from maps_lab.training import learners, rules
from maps_lab.training.extra_trees import Limits, grow_trees
from maps_lab.training.learners import boosted, forest

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
# The convolutional learner takes a patch, and test_convolutional.py holds it to the same requirements.
LEARNERS = [name for name in registry.members(learners.__name__) if name != learners.CONVOLUTIONAL]


def stored(part):
    return JsonReader(json.loads(json.dumps(part.plain(), allow_nan=False)))


def clusters(classes, rows, seed):
    """Features in very different units, one of them constant."""
    labels = np.arange(rows) % classes
    features = np.eye(4)[labels] * 5 + np.random.default_rng(seed).normal(size=(rows, 4))
    return np.column_stack([features * [1e-6, 1, 1e6, 1] + [0, 1e5, 0, 0], np.ones(rows)]), labels


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("name", LEARNERS)
def test_a_learner_learns_repeats_itself_and_survives_its_file(name, classes):
    learner, again = (learners.named(name)(*clusters(classes, 150, 0), 7) for _ in range(2))
    features, labels = clusters(classes, 90, 1)
    scores = learner.scores(features)
    assert scores.shape == (90, classes)
    assert np.mean(scores.argmax(axis=1) == labels) > 0.9
    assert again.plain() == learner.plain()
    restored = forms.restore(stored(learner), 5, classes)
    assert forms.softmax(restored.scores(features)) == pytest.approx(forms.softmax(scores), abs=0.01)
    assert restored.scores(features[:1])[0] == pytest.approx(restored.scores(features)[0])


@pytest.mark.parametrize("name", LEARNERS)
def test_a_learner_copes_with_one_row_of_each_class(name):
    features, labels = clusters(2, 2, 0)
    learner = forms.restore(stored(learners.named(name)(features, labels, 0)), 5, 2)
    assert np.isfinite(learner.scores(features)).all()


@pytest.mark.parametrize("limits", [Limits(30, 600, 6, 3), Limits(3, 600, 2, 4), Limits(30, 12, 1, 1)])
def test_the_forest_agrees_with_scikit_learn_to_within_the_noise_of_its_random_cuts(limits):
    random = np.random.default_rng(0)
    labels = random.integers(3, size=400)
    features, others = random.normal(np.eye(4)[labels]), random.normal(size=(100, 4))
    theirs = ExtraTreesClassifier(
        600,
        max_depth=limits.depth,
        max_leaf_nodes=limits.leaves,
        min_samples_leaf=limits.leaf_rows,
        max_features=limits.tries,
        random_state=0,
    ).fit(features, labels)
    ours = forest.export(grow_trees(features, labels, 600, limits, 0))
    assert np.abs(ours.shares[ours.leaves(others)].mean(axis=1) - theirs.predict_proba(others)).mean() < 0.015
    assert len(ours.shares) == pytest.approx(sum(tree.get_n_leaves() for tree in theirs), rel=0.03)


@pytest.mark.parametrize("seed", range(20))
def test_a_leaf_counts_the_rows_that_reach_it_and_a_tree_keeps_to_its_limits(seed):
    random = np.random.default_rng(seed)
    labels = random.permutation(np.arange(random.integers(4, 200)) % random.integers(2, 5))
    features = random.integers(random.integers(1, 9, size=5), size=(len(labels), 5)).astype(float)
    limits = Limits(*random.integers(1, [12, 40, 5, 6]).tolist())
    (tree,) = grow_trees(features, labels, 1, limits, seed)
    stored, counts = forest.export([tree]), tree.counts[tree.feature < 0]
    reached = np.zeros_like(counts)
    np.add.at(reached, (stored.leaves(features)[:, 0], labels), 1)
    assert reached.tolist() == counts.tolist()
    assert tree.depth <= limits.depth and len(counts) <= limits.leaves
    assert counts.sum(axis=1).min() >= limits.leaf_rows


@pytest.mark.parametrize("classes", [2, 3])
def test_the_boosted_trees_agree_with_scikit_learn(classes):
    random = np.random.default_rng(0)
    features, others = random.normal(size=(200, 4)), random.normal(size=(50, 4))
    trees = HistGradientBoostingClassifier(max_iter=10).fit(features, random.integers(classes, size=200))
    assert forms.softmax(boosted.export(trees).scores(others)) == pytest.approx(trees.predict_proba(others))


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("name", registry.members(fusion.__name__))
def test_a_rule_fuses_any_subset_into_probabilities_and_survives_its_file(name, classes):
    random = np.random.default_rng(0)
    labels = np.arange(200) % classes
    opinions = forms.softmax(4 * np.eye(classes)[labels][:, None] + random.normal(size=(200, 3, classes)))
    opinions[:classes] = np.eye(classes)[:, None]
    patchy = np.where(random.random((200, 3, 1)) < [[0], [0.2], [0.2]], np.nan, opinions)
    rule = rules.named(name)(patchy, labels, 0)
    restored = fusion.restore(stored(rule), 3, classes)
    for size in (1, 2, 3):
        for present in map(np.array, itertools.combinations(range(3), size)):
            fused = restored.fuse(opinions[:, present], present)
            assert fused == pytest.approx(rule.fuse(opinions[:, present], present), abs=1e-3)
            assert fused.min() >= 0 and fused.sum(axis=1) == pytest.approx(1)
            assert np.mean(fused.argmax(axis=1) == labels) > 0.85
