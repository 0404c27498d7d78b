"""Decides whether a rig and a model can clear ground (mark it `no_detection`), and on what conditions.

They can only if the model's validation on held-out mines applies to this rig: to its agents, its soil, its
step and its smallest mine. Each `..._problem` function returns a reason and how to fix it, or "".
"""

from dataclasses import dataclass, replace

from maps_core.mapping.coverage import step_problem, target_diameter
from maps_core.model import Model
from maps_core.model.envelope import Envelope, Validation, aim_of
from maps_core.rig import Rig

NO_MODEL = "recorded with no model"
_NO_ADAPTIVE = (
    "the model did not find held-out mines reliably with the few radar looks of an adaptive scan; "
    "survey with --plan raster, or train on more plots"
)


@dataclass(frozen=True)
class Clearance:
    """The conditions on which a run can clear cells, or the `refusal` that says why it can clear none."""

    refusal: str = ""
    envelope: Envelope = ()  # the mines that `no_detection` rules out
    agents: frozenset[str] = frozenset()  # the agents that a look must have used
    soils: tuple[str, ...] = ()  # the soils that the model was validated on
    # How the looks differ from those that were validated. Then only looks with a wide margin clear ground.
    deviation: str = ""
    adaptive: Envelope | None = None  # in place of `envelope` in an adaptive scan, if the two differ

    def for_adaptive_scan(self) -> "Clearance":
        """The conditions when the looks are sparse, so that a radar has fewer of them to focus."""
        if self.adaptive is None:
            return self
        return (
            replace(self, envelope=self.adaptive, adaptive=None) if self.adaptive else Clearance(_NO_ADAPTIVE)
        )


def clearance_of(rig: Rig, model: Model | None) -> Clearance:
    """Compare a rig with a model's validation."""
    if model is None:
        return Clearance(NO_MODEL)
    if (validation := model.validation) is None:
        return Clearance("the model has no record of the mines that it finds; train it again with this MAPS")
    # The optional agents are not needed if the required ones can clear ground without them.
    known = frozenset(rig.names) & frozenset(model.agents)
    agents = known if _agents_problem(rig, model, validation, rig.required) else rig.required
    if refusal := _model_problem(model, validation) or _agents_problem(rig, model, validation, agents):
        return Clearance(refusal)
    envelope = validation.envelopes[agents]
    smallest = min(each.min_diameter for each in envelope)
    if rig.smallest_mine and rig.smallest_mine < smallest - 1e-9:
        return Clearance(
            f"smallest_mine: the rig seeks mines {rig.smallest_mine:g} m across, but the model was validated "
            f"only from {smallest:g} m; train on smaller mines, or raise smallest_mine"
        )
    deviation = _deviation(rig, validation, known) or step_problem(rig, smallest)
    if deviation and (refusal := inference_problem(rig, envelope)):
        return Clearance(refusal)
    adaptive = None if validation.adaptive is None else validation.adaptive.get(agents, ())
    return Clearance("", envelope, agents, validation.soils, deviation, adaptive)


def inference_envelope(rig: Rig, envelope: Envelope) -> Envelope:
    """The part of an envelope that holds when cells are cleared by nearby looks, as in an adaptive scan.

    Those looks are spaced for the rig's target diameter, so smaller mines are left out.
    """
    diameter = target_diameter(rig)
    large_enough = (each for each in envelope if each.max_diameter >= diameter)
    return tuple(replace(each, min_diameter=max(each.min_diameter, diameter)) for each in large_enough)


def inference_problem(rig: Rig, envelope: Envelope) -> str:
    """Why no look can clear the cells around it, or ""."""
    if not inference_envelope(rig, envelope):
        diameter = target_diameter(rig)
        return f"smallest_mine: the model was validated on no mine as large as {diameter:g} m; lower it"
    return step_problem(rig)


def _model_problem(model: Model, validation: Validation) -> str:
    if validation.behaviour != model.behaviour:
        return (
            "the model has changed since it was last scored, as feedback changes it; "
            "score it on new plots with 'maps evaluate RUN... --model FILE --out NEW_FILE'"
        )
    return "" if validation.envelopes else validation.shortfall


def _agents_problem(rig: Rig, model: Model, validation: Validation, agents: frozenset[str]) -> str:
    if agents not in validation.envelopes:
        others = ", ".join(name for name in model.agents if name not in agents)
        return (
            f"the model did not find held-out mines reliably with only {', '.join(sorted(agents))}; "
            f"survey with {others} too, or train a model for these agents"
        )
    for name in sorted(set(rig.names) & set(model.agents)):
        if rig.agent(name).kind.geometry().keys() - model.geometries[name].keys():
            return f"the model does not know which sensor '{name}' was; train it again with --rig"
    soils = validation.soils
    if rig.soil and soils and rig.soil not in soils:
        return f"soil: the model was validated on {', '.join(soils)}, not {rig.soil}; train on this soil"
    if _recognises_soil(model, agents) or rig.soil in soils:
        return ""
    if soils:
        cure = f"if it is {' or '.join(soils)}, say so in the rig file, as in 'soil: {soils[0]}'"
    else:
        cure = "train again with --soil NAME, and give the rig file 'soil: NAME'"
    problem = "soil: these sensors cannot tell whether this is the soil that the model knows"
    return f"{problem}; {cure}, or replay with --soil"


def _recognises_soil(model: Model, agents: frozenset[str]) -> bool:
    """It takes a radar. One that focuses has a wide beam, which blurs soils, so it needs a camera's help."""
    ranges = {name: model.classifiers[name].range for name in agents}
    has_camera = any(each.camera_ground for each in ranges.values())
    return any(each.soils and (has_camera or not model.focuses(name)) for name, each in ranges.items())


def _deviation(rig: Rig, validation: Validation, agents: frozenset[str]) -> str:
    """How the rig's step or an agent's aim differs from those in validation, or ""."""
    if rig.plot.step > validation.step + 1e-9:
        return f"plot.step: the model was validated with looks {validation.step:g} m apart; use that step"
    for name in sorted(agents):
        aim, validated = aim_of(rig, rig.agent(name)), validation.aims.get(name, "mixed")
        if aim != validated:
            return f"{name}: its aim is {aim}, but was {validated} in validation; use that"
    return ""
