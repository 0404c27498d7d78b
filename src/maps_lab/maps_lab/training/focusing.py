"""Trains a radar's classifiers: one for single traces, and one for each set of focused features.

Each is fitted only to the looks that it will judge. One that had learnt from focused looks alone would take a
look with no neighbours for empty ground. `maps_core.features.focusing` describes the sets.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from maps_core.aliases import Floats, Integers
from maps_core.features.focusing import DENSE, SPARSE
from maps_core.learners import softmax
from maps_core.looks import MINE
from maps_core.model.classifier import AgentClassifier
from maps_core.model.edges import EdgeCorrection
from maps_core.patches import CROSSES, find_patches
from maps_lab.datasets.samples import Features, Mask
from maps_lab.training.beta import TrainedClassifier

_AREA_SPREAD = 0.15  # as `Aperture.spread` gives it; about four rows of looks
# A power of 1 undoes the rarity of mines near an edge. With 2, about as many are found there as elsewhere.
_EDGE_POWER = 2.0


def focused_sets(agent: Features, labels: Integers, folds: Integers) -> list[tuple[str, ...]]:
    """The sets of focused features that the agent has for enough looks to hold some of each class out."""

    def usable(names: tuple[str, ...]) -> bool:
        focused = agent.values[:, agent.names.index(names[0])] > 0
        return all(len(set(folds[focused & (labels == label)])) > 1 for label in range(labels.max() + 1))

    return [names for names in (DENSE, SPARSE) if _has_focus(agent) and usable(names)]


def single_traces(agent: Features) -> Features:
    """The agent without its focused features."""
    if not _has_focus(agent):
        return agent
    return _with_columns(
        agent, [name for name in agent.names if name not in {*DENSE, *SPARSE}], agent.present
    )


def train_with_focus(
    train: Callable[[Features], TrainedClassifier], labels: Integers, folds: Integers, agent: Features
) -> TrainedClassifier:
    """Train any agent's classifier with `train`, and a radar's classifiers for focused looks too."""
    singles = single_traces(agent)
    trained = train(singles)
    if not (sets := focused_sets(agent, labels, folds)):
        return trained
    classifiers: list[AgentClassifier] = []
    blend, held_out, adaptive = dict(trained.blend), trained.held_out, trained.held_out
    for names in reversed(sets):  # a look that has both sets is judged by the first
        focused = agent.values[:, agent.names.index(names[0])] > 0
        wanted = _with_one_patch(agent, names, focused)
        part = train(_with_columns(agent, wanted, focused))
        if _log_loss(part, labels, focused) > _log_loss(trained, labels, focused):
            # A narrow beam draws no hyperbola, and then the single trace knows more than the focus does.
            part = train(_with_columns(agent, [*wanted, *singles.names], focused))
        part = _with_edge_correction(part, agent, focused)
        classifiers.insert(0, part.classifier)
        held_out = np.where(focused[:, None], part.held_out, held_out)
        if names is SPARSE:
            adaptive = held_out
        blend |= {
            f"{name} ({'sparse' if names is SPARSE else 'focused'})": w for name, w in part.blend.items()
        }
    # A range of 0 to 0 keeps the focused features out of the range check, which the single trace decides.
    own, known = trained.classifier, set(trained.classifier.features)
    added = [name for each in classifiers for name in each.features if name not in known]
    low, high = (np.pad(end, (0, len(added))) for end in (own.range.low, own.range.high))
    classifier = replace(
        own,
        features=(*own.features, *added),
        range=replace(own.range, low=low, high=high),
        focused=tuple(classifiers),
    )
    return replace(trained, classifier=classifier, held_out=held_out, blend=blend, adaptive=adaptive)


def adaptive_opinions(trained: Sequence[TrainedClassifier], opinions: Floats) -> Floats | None:
    """The held-out `opinions` (rows, agents, classes) as an adaptive scan would have them, if they differ."""
    if all(each.adaptive is None for each in trained):
        return None
    columns = [opinions[:, n] if each.adaptive is None else each.adaptive for n, each in enumerate(trained)]
    return np.stack(columns, axis=1)


def _with_one_patch(agent: Features, names: tuple[str, ...], rows: Mask) -> list[str]:
    """A set's features with its cross if most looks were focused over an area, or else with any section."""
    over_area = np.median(agent.values[rows, agent.names.index(names[1])]) >= _AREA_SPREAD
    others = (patch for patch in find_patches(names) if (patch.kind in CROSSES) != over_area)
    unwanted = {name for patch in others for name in patch.names}
    return [name for name in names if name not in unwanted]


def _with_edge_correction(part: TrainedClassifier, agent: Features, rows: Mask) -> TrainedClassifier:
    """Correct a classifier that takes a cross, and its held-out opinions alike."""
    patch = part.classifier.patch
    if not patch or patch.kind not in CROSSES or part.held_out.shape[1] != 2:
        return part
    shares = agent.values[:, agent.names.index(patch.names[0])]
    edge = EdgeCorrection(round(float(np.median(shares[rows])), 4), _EDGE_POWER)
    scores = np.log(np.maximum(part.held_out, np.finfo(float).tiny))
    scores[:, MINE] += edge.log_odds(shares)
    return replace(part, classifier=replace(part.classifier, edge=edge), held_out=softmax(scores))


def _log_loss(trained: TrainedClassifier, labels: Integers, rows: Mask) -> float:
    known = rows & (labels >= 0)
    return float(-np.log(trained.held_out[known, labels[known]] + 1e-12).mean())


def _has_focus(agent: Features) -> bool:
    return bool(agent.geometry) and {*DENSE, *SPARSE} <= set(agent.names)


def _with_columns(agent: Features, names: Sequence[str], rows: Mask) -> Features:
    """Only these features, and only in these rows. The agent has no reading in the others."""
    values = agent.values[:, [agent.names.index(name) for name in names]]
    values[~rows] = np.nan
    return replace(agent, names=tuple(names), values=values)
