"""The training pipeline, from labelled samples to a model with its envelope.

Every figure that it reports is cross-validated: no part is scored on rows that it was fitted to. β is an
agent's classifier, Ω the fusion of their outputs, and α the policy that picks a viewing angle.
"""

import sys
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from maps_core import __version__, registry
from maps_core.aliases import Floats, Integers
from maps_core.errors import UserError
from maps_core.looks import MINE
from maps_core.model import MINE_CLASSES, Model
from maps_core.model.aiming import FIXED, LEARNED
from maps_core.model.classifier import MAX_LEARNERS
from maps_lab import optimisers
from maps_lab.datasets.samples import Samples
from maps_lab.evaluation.observations import HeldOut
from maps_lab.evaluation.opinions import fuse_by_fold
from maps_lab.evaluation.scores import Evaluation, summarise
from maps_lab.evaluation.survey_maps import SurveyMaps
from maps_lab.evaluation.validation import as_stored, validate
from maps_lab.progress import collect, progress
from maps_lab.training import learners, rules, threshold
from maps_lab.training.alpha import AimData, train_aims, wanted_aims
from maps_lab.training.beta import TrainedClassifier, fitting_context, train_beta
from maps_lab.training.candidates import candidates_for
from maps_lab.training.evolved import OPTIMISER
from maps_lab.training.focusing import adaptive_opinions, focused_sets, single_traces, train_with_focus
from maps_lab.training.folds import check_folds, classes_of, group_folds, group_rows
from maps_lab.training.rules import fuzzy
from maps_lab.training.threshold import Costs
from maps_lab.workers import Workers

_MIN_PARALLEL_WORK = 100_000  # rows × fits; a smaller job ends before worker processes have started


@dataclass(frozen=True)
class TrainingConfig:
    """The options of `maps train`. Invalid ones are refused on construction."""

    group: str | None = None  # the column whose values are held out together
    beta: tuple[str, ...] = learners.DEFAULT  # the candidate learners
    omega: str = rules.DEFAULT  # the fusion rule
    features: str = "contrasts"  # or "raw", or "all"
    seed: int = 0
    costs: Costs = field(default_factory=Costs)
    alpha: str | None = None  # by default, whatever learned `aim` the runs' rig gives each agent
    optimiser: str = OPTIMISER  # of fuzzy systems
    no_pictures: bool = False  # the convolutional learner is for radars alone

    def __post_init__(self) -> None:
        if not 1 <= len(self.beta) <= MAX_LEARNERS:
            raise UserError(f"--beta: name from 1 to {MAX_LEARNERS} learners")
        for name in self.beta:
            learners.named(name)
        rules.named(self.omega)
        registry.member(optimisers.__name__, self.optimiser, "--optimiser")
        if self.alpha not in (None, FIXED, *LEARNED):
            raise UserError(
                f"--alpha: give {' or '.join(LEARNED)}, or fixed to train none; random needs no training"
            )

    @property
    def uses_patches(self) -> bool:
        """Whether a learner may take the pixels of pictures."""
        return learners.CONVOLUTIONAL in self.beta and not self.no_pictures

    @property
    def fit_rule(self) -> rules.Fit:
        """The function that fits the chosen fusion rule."""
        if self.omega == "fuzzy":
            return partial(fuzzy.fit, optimiser=self.optimiser)
        return rules.named(self.omega)


@dataclass(frozen=True, eq=False)
class Trained:
    """A trained model, with its cross-validation results."""

    model: Model  # as read back from its file, so exactly what a robot will run
    validation: Evaluation
    opinions: Floats  # (rows, agents, classes), held out
    fused: Floats  # (rows, classes), held out
    groups: Integers
    folds: Integers
    advice: tuple[str, ...]  # what it would take to widen the envelope, or to have one


@fitting_context()
def train(samples: Samples, config: TrainingConfig, *, quiet: bool = False, jobs: int | None = 1) -> Trained:
    """Train each agent's β, then the fusion rule, any learned α, the alarm threshold and the envelope.

    `jobs` agents are trained at once; None means one for each core. The model is the same for any `jobs`.
    """
    samples = samples.without_pictures() if config.no_pictures else samples
    classes = classes_of(samples)
    labels = samples.label_ids(classes)
    groups, grouping = group_rows(samples, config.group)
    folds = group_folds(groups, labels, np.random.default_rng(config.seed))
    check_folds(samples, labels, folds, grouping)
    methods = wanted_aims(samples, config.alpha)
    count = int(folds.max()) + 1
    plan = f"{count} folds over {groups.max() + 1} {grouping}"
    if not quiet:
        print(f"Training on {(labels >= 0).sum()} {samples.source} samples, in {plan}", file=sys.stderr)

    # Focused features are contrasts, and need vertical looks, which a radar with a learned aim will not take.
    raw = config.features == "raw"
    agents = {
        name: single_traces(each) if name in methods or raw else each for name, each in samples.agents.items()
    }
    betas = _train_classifiers(replace(samples, agents=agents), labels, folds, config, quiet, jobs)
    opinions = np.stack([beta.held_out for beta in betas.values()], axis=1)

    fit_rule = config.fit_rule
    fold_rules = rules.fit_by_fold(fit_rule, opinions, labels, folds, config.seed)
    fused = fuse_by_fold(fold_rules, opinions, folds)
    known = rules.trainable_rows(opinions, labels)
    rule = fit_rule(opinions[known], labels[known], config.seed)
    aims = train_aims(methods, AimData(samples, opinions, rule, labels, folds, config.seed, config.optimiser))

    maps = SurveyMaps(samples, tuple(betas), aims.opinions, fold_rules, folds)
    scored = HeldOut(samples, opinions, fold_rules, folds, maps, by_rows=groups.max() + 1 == len(groups))
    if classes != MINE_CLASSES:
        alarm_threshold = 0.5
    elif maps.count_detections(0.5).mines:
        alarm_threshold = threshold.for_maps(maps, config.costs)
    else:
        alarm_threshold = threshold.for_rows(fused[:, MINE], labels, config.costs)

    model = Model(
        classes,
        bool(samples.simulated.any()),
        alarm_threshold,
        {name: beta.classifier for name, beta in betas.items()},
        {name: agent.geometry for name, agent in samples.agents.items()},
        rule,
        {},
        aims=aims.policies,
    )
    validation = summarise(model, scored, fused)
    record = {
        "version": __version__,
        "seed": config.seed,
        "features": config.features,
        "folds": plan,
        "costs": vars(config.costs),
        "blends": {name: {k: round(v, 3) for k, v in beta.blend.items()} for name, beta in betas.items()},
        "out_of_range": {name: beta.out_of_range for name, beta in betas.items()},
        "validation": validation.plain(),
    }
    if aims.errors:
        record["aims"] = aims.errors
    stored = as_stored(replace(model, training=record))
    advice: tuple[str, ...] = ()
    if classes == MINE_CLASSES:
        stored, advice = validate(
            stored,
            scored,
            validation.fused.auc,
            adaptive=adaptive_opinions(list(betas.values()), aims.opinions),
        )
    return Trained(stored, validation, opinions, fused, groups, folds, advice)


def _train_classifiers(
    samples: Samples, labels: Integers, folds: Integers, config: TrainingConfig, quiet: bool, jobs: int | None
) -> dict[str, TrainedClassifier]:
    candidates = candidates_for(samples, config.beta, config.features)
    agents, fits = list(samples.agents.values()), len(candidates.names) * (folds.max() + 2)
    networks = learners.CONVOLUTIONAL in candidates.names and any(agent.patches for agent in agents)
    usual = len(set(candidates.names) - set(learners.SPECIALISTS)) * (folds.max() + 2)
    workers = Workers(jobs if networks or len(labels) * len(agents) * usual >= _MIN_PARALLEL_WORK else 1)
    soils = samples.column("soil")
    work = partial(train_beta, labels, folds, soils, candidates, config.features, config.seed)
    whole = partial(train_with_focus, work, labels, folds)
    if quiet:
        betas = [beta for _, beta in sorted(workers.map(whole, agents))]
    elif workers.count(agents) > 1:
        betas = collect("Training", workers.map(whole, agents), len(agents))
    else:
        classifiers = sum(1 + len(focused_sets(agent, labels, folds)) for agent in agents)
        with progress("Training", classifiers * fits) as advance:  # in one process, each fit moves the bar
            betas = [train_with_focus(partial(work, advance=advance), labels, folds, each) for each in agents]
    return dict(zip(samples.agents, betas, strict=True))
