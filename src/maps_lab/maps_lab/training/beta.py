"""Trains β, one agent's classifier, as a calibrated blend of learners.

Every candidate learner is cross-validated. Those that help are kept, with weights that are fitted to their
held-out log-odds.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from maps_core.aliases import Floats, Integers
from maps_core.features import RAW
from maps_core.learners import Learner, prior, softmax
from maps_core.model.classifier import AgentClassifier
from maps_core.patches import PICTURE, Patch
from maps_core.sensors.camera import GROUND
from maps_core.sensors.radar import SOIL, SOIL_LOOKS
from maps_lab.datasets.samples import Features, Mask, Texts
from maps_lab.evaluation.opinions import blocks
from maps_lab.training import learners
from maps_lab.training.blending import blend_weights
from maps_lab.training.candidates import Candidates
from maps_lab.training.learners import CONVOLUTIONAL, SPECIALISTS, SVM
from maps_lab.training.novelty import trained_range, trained_soils
from maps_lab.training.sampling import balanced_order

MAX_ROWS = 20_000  # the most that a learner is fitted to; the commonest classes are subsampled first
# The first two gain from more rows at little cost, and the last is slow.
_ROW_LIMITS = {CONVOLUTIONAL: 200_000, "boosted": 80_000, SVM: 1000}


@dataclass(frozen=True, eq=False)
class TrainedClassifier:
    """One agent's classifier, with its cross-validation results."""

    classifier: AgentClassifier
    held_out: Floats  # (rows, classes): from learners and a calibration that never saw the row's fold
    blend: dict[str, float]  # each chosen learner's weight
    out_of_range: int  # rows that were far outside the range of the other folds
    adaptive: Floats | None = None  # `held_out` as an adaptive scan would have it, if that differs


def select_features(agent: Features, labels: Integers, kind: str) -> Integers:
    """The indices of the features that the learners take: those of this `kind` that are not constant.

    `kind` is "contrasts" (differences from the background), "raw" (absolute levels) or "all". Contrasts are
    the default, because raw levels identify the day of a recording, which misleads on any other day.

    Every varying feature is used if none of that kind varies, or if they are a table's own columns. The same
    goes for the contrasts of a table's pictures, which have no background to be compared with. The pixels of
    a patch are never among them.
    """
    varies = np.ptp(agent.values[agent.present & (labels >= 0)], axis=0) > 1e-20
    if not agent.geometry:
        return np.flatnonzero(varies)
    if patch := agent.patch:
        varies[agent.indices(patch.names)] = False
    varies &= [name not in {*GROUND, *SOIL, SOIL_LOOKS} for name in agent.names]
    wanted = varies & [name.startswith(RAW) == (kind == "raw") for name in agent.names]
    every = kind == "all" or (kind == "contrasts" and agent.variants is not None)
    return np.flatnonzero(varies if every or not wanted.any() else wanted)


@contextmanager
def fitting_context() -> Iterator[None]:
    """Fit on one thread, and without scikit-learn's convergence warnings."""
    # On matrices this small, more threads only wait for each other, and make the result vary by machine.
    with threadpool_limits(1), warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # learners stop early on purpose
        yield


@fitting_context()
def train_beta(
    labels: Integers,
    folds: Integers,
    soils: Texts,
    candidates: Candidates,
    feature_set: str,
    seed: int,
    agent: Features,
    advance: Callable[[], object] = lambda: None,
) -> TrainedClassifier:
    """Cross-validate the candidate learners, blend them, and fit those that are kept to all the rows.

    `soils` names each row's soil, or is "" where it is unknown. `feature_set` is the `kind` of
    `select_features`. `advance` is called once for each learner in each fold, and once more for each learner
    at the end.
    """
    classes, present = labels.max() + 1, agent.present
    known = present & (labels >= 0)
    # A specialist has its own random numbers, so trying one leaves the other learners as they were.
    shared = np.random.default_rng(seed)
    randoms = {name: np.random.default_rng([seed, 1]) for name in SPECIALISTS}
    with_patch, patch, agent = agent, agent.patch, agent.without_patch()
    pixels = with_patch.indices(patch.names if patch else ())
    inputs = select_features(agent, labels, feature_set)
    copies = agent.with_variants(inputs)
    names = candidates.for_agent(with_patch, len(inputs), labels[known])
    for _ in range((len(candidates.names) - len(names)) * (folds.max() + 2)):
        advance()

    def fit(name: str, rows: Mask) -> tuple[Learner, Floats]:
        """The learner, and the log-odds that it would give with no evidence."""
        random, repeats = randoms.get(name, shared), 1 if name == CONVOLUTIONAL else copies.shape[1]
        chosen, most = np.flatnonzero(rows), _ROW_LIMITS.get(name, MAX_ROWS) // repeats
        if len(chosen) > most:
            chosen = np.sort(chosen[balanced_order(labels[chosen], random)[:most]])
        targets, own_seed = labels[chosen].repeat(repeats), int(random.integers(2**31))
        if name == CONVOLUTIONAL:
            learner = learners.named(name)(
                with_patch.values[np.ix_(chosen, pixels)], targets, own_seed, patch
            )
        else:
            learner = learners.named(name)(copies[chosen].reshape(-1, len(inputs)), targets, own_seed)
        return learner, np.log(prior(labels[chosen], classes))

    evidence = np.full((len(labels), len(names), classes), np.nan)
    out_of_range = 0
    for fold in range(folds.max() + 1):
        rows = np.flatnonzero(present & (folds == fold))
        known_range = trained_range(agent, present & (folds != fold))
        out_of_range += int(known_range.is_out_of_range(agent.values[rows]).sum())
        for number, name in enumerate(names):
            learner, prior_log_odds = fit(name, known & (folds != fold))
            for block in blocks(rows):
                if name == CONVOLUTIONAL:
                    features = with_patch.values[np.ix_(block, pixels)]
                else:
                    features = known_range.clip(agent.values[block])[:, inputs]
                evidence[block, number] = learner.scores(features) - prior_log_odds
            advance()

    pictures = patch is not None and patch.kind == PICTURE
    held_out = np.full((len(labels), classes), np.nan)
    for fold in range(folds.max() + 1):
        rest, inside = known & (folds != fold), present & (folds == fold)
        weights = blend_weights(names, evidence[rest], labels[rest], pictures)
        held_out[inside] = softmax(np.log(prior(labels[rest], classes)) + weights @ evidence[inside])

    weights = blend_weights(names, evidence[known], labels[known], pictures)
    bias = np.log(prior(labels[known], classes))
    blend = {name: float(weight) for name, weight in zip(names, weights, strict=True) if weight}
    fitted = []
    for name in names:
        if name in blend:
            learner, prior_log_odds = fit(name, known)
            fitted.append(learner)
            bias -= blend[name] * prior_log_odds
        advance()
    final_range = replace(trained_range(agent, present), soils=trained_soils(agent, soils))
    classifier = AgentClassifier(agent.names, final_range, inputs, tuple(fitted), weights[weights > 0], bias)
    if patch and CONVOLUTIONAL in blend:
        classifier = _with_pixels(classifier, patch)
    return TrainedClassifier(classifier, held_out, blend, out_of_range)


def _with_pixels(classifier: AgentClassifier, patch: Patch) -> AgentClassifier:
    """Add the patch to the classifier's features. A range of 0 to 0 keeps it out of the novelty check."""
    low, high = (np.pad(end, (0, len(patch.names))) for end in (classifier.range.low, classifier.range.high))
    extended = replace(classifier.range, low=low, high=high)
    return replace(classifier, features=(*classifier.features, *patch.names), range=extended)
