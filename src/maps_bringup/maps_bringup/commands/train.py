"""`maps train`, `maps evaluate` and `maps rules`.

A model has three parts, which the options name by their symbols: α chooses a sensor's viewing angle, β is an
agent's own probability of a mine, and Ω is the probability fused from every agent's β.
"""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from maps_bringup.commands import Commands, Result, add_command, add_inputs, add_options
from maps_bringup.options import (
    Option,
    from_values,
    read_names,
)
from maps_core.io.arguments import between
from maps_lab.workers import add_jobs, add_workers

if TYPE_CHECKING:
    from maps_lab.datasets.samples import Samples

_TRAINING = {
    "out": Option("FILE", "the new model file", Path, required=True),
    "beta": Option("A,B", "each agent's own classifier (default: a cross-validated blend)", read_names),
    "omega": Option("NAME", "the fusion rule: learned (the default), mean, vote, fuzzy and so on", str.lower),
    "alpha": Option("NAME", "also learn each sensor's viewing angle, by neat or fuzzy", str.lower),
    "miss_cost": Option("N", "how many false alarms are as bad as one missed mine", between(float, 1, 1e4)),
    "prevalence": Option("SHARE", "for tables: the share of ground that is mined", between(float, 1e-4, 0.5)),
}


def register(commands: Commands) -> None:
    train = add_command(commands, "train", _train, "train a model on labelled samples or runs")
    evaluate = add_command(commands, "evaluate", _evaluate, "score a model on sample tables or runs")
    rig = Option("FILE", "the rig that the tables came from; the model then refuses other rigs", Path)
    for parser in (train, evaluate):
        add_inputs(parser)
        add_options(parser, rig=rig, soil=Option("NAME", "the soil of the inputs that name none"))
    add_jobs(train)
    add_workers(evaluate)
    model = Option("FILE", "the model to score", Path, required=True)
    out = Option("FILE", "save a copy of the model that records which mines it found in these inputs", Path)
    add_options(evaluate, model=model, out=out)
    add_options(train, "group", "without", "optimiser", "seed", **_TRAINING)
    words = "learn from contrasts with the surrounding ground (the default), raw values, or all features"
    train.add_argument("--features", choices=("contrasts", "raw", "all"), help=words)
    words = "do not try a convolutional network on the cameras' pixels, which saves time and memory"
    train.add_argument("--no-pictures", action="store_true", help=words)
    rules = add_command(commands, "rules", _rules, "print a model's fuzzy rules")
    words = "a model that was trained with --omega fuzzy or --alpha fuzzy"
    rules.add_argument("model", type=Path, metavar="FILE", help=words)


def _samples(options: argparse.Namespace, **how: Any) -> "Samples":
    from maps_core.rig import load_rig
    from maps_lab.datasets.inputs import read_inputs, with_soil

    rig = load_rig(options.rig) if options.rig else None
    samples = read_inputs(options.inputs, options.truth, rig, options.jobs, **how)
    return with_soil(samples, options.soil or (rig.soil if rig else None) or "")


def _train(options: argparse.Namespace) -> Result:
    from maps_lab.evaluation.validation import describe_envelope
    from maps_lab.training.pipeline import TrainingConfig, train
    from maps_lab.training.saving import check_new, write_new
    from maps_lab.training.threshold import Costs

    check_new(options.out)
    costs = from_values(Costs, {"miss": options.miss_cost, "prevalence": options.prevalence})
    config = from_values(TrainingConfig, vars(options), costs=costs)
    samples = _samples(options, patches=config.uses_patches).without(options.without)
    trained = train(samples, config, jobs=options.jobs)
    model, validation = trained.model, trained.validation
    write_new(options.out, model)

    figures = validation.plain()
    facts = {
        key: figures.pop(key) for key in ("samples", "simulated", "classes", "threshold") if key in figures
    }
    training = {key: model.training[key] for key in ("folds", "blends", "out_of_range")}
    data = {"model": str(options.out.resolve()), "digest": model.digest} | facts | training
    lines = [f"Cross-validated on {validation.source} data, in {training['folds']}:", validation.text()]
    lines += [
        f"{count} readings of {name} lay far outside the other folds' range; a survey would not judge them."
        for name, count in training["out_of_range"].items()
        if count
    ]
    aims = model.training.get("aims", {})
    for name, errors in aims.items():
        ways = ", ".join(f"{way} {error:.4f}" for way, error in errors.items())
        best = min(errors, key=errors.get)
        lines.append(f"The fused squared error by the aim of {name}: {ways}. 'aim: {best}' did best.")
    if training["folds"].endswith("rows"):
        lines.append(samples.ungrouped_caution)
    envelope, words = describe_envelope(model, trained.advice)
    text = "\n".join([*lines, *words, f"Model: {data['model']}"])
    return Result(
        data | envelope | {"aims": aims} | {f"cv_{key}": value for key, value in figures.items()}, text
    )


def _rules(options: argparse.Namespace) -> Result:
    from maps_core.errors import UserError
    from maps_core.fusion.fuzzy import explain
    from maps_core.model.file import load_model

    model = load_model(options.model)
    omega = explain(model.rule, model.agents)
    alpha = {name: lines for name, policy in model.aims.items() if (lines := policy.explain())}
    if not omega and not alpha:
        raise UserError(f"{options.model}: has no fuzzy rules; train with --omega fuzzy or --alpha fuzzy")
    systems = {"Ω": omega} | {f"α of {name}": lines for name, lines in alpha.items()}
    text = "\n\n".join("\n  ".join([title, *lines]) for title, lines in systems.items() if lines)
    return Result({"omega": omega, "alpha": alpha}, text)


def _evaluate(options: argparse.Namespace) -> Result:
    from maps_core.model.file import load_model
    from maps_lab.evaluation.scores import evaluate_with_opinions
    from maps_lab.training.saving import check_new, write_new

    if options.out:
        check_new(options.out)
    model = load_model(options.model)
    samples = _samples(
        options, warmup_counts=model.warmup_counts, patches=model.uses_patches, cluster=options.cluster
    )
    evaluation, scored = evaluate_with_opinions(model, samples)
    data, text = evaluation.plain(), f"Scored on {evaluation.source} data:\n{evaluation.text()}"
    if not options.out:
        return Result(data, text)
    from maps_lab.evaluation.validation import describe_envelope, revalidate

    model, advice = revalidate(model, scored, evaluation.fused.auc)
    write_new(options.out, model)
    envelope, words = describe_envelope(model, advice)
    data |= envelope | {"model": str(options.out.resolve()), "digest": model.digest}
    return Result(data, "\n".join([text, *words, f"Model: {data['model']}"]))
