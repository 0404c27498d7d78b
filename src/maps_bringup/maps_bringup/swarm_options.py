"""The options that `maps swarm` and swarm.launch.py share, and the experiment that they describe."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from maps_bringup.options import Option
from maps_core.errors import UserError
from maps_core.io.arguments import between

if TYPE_CHECKING:
    from maps_swarm.episode import Experiment
    from maps_swarm.trial import Trial

_split_at_commas = partial(str.split, sep=",")

# These are the fields of a `Trial`, which checks them itself.
TRIAL = {
    "strategy": Option("NAME", "one of 'maps swarm strategies', or your own .py file (default: cross-check)"),
    "suite": Option("NAME", "the set of floors: paper, wide or shapes (default: wide)"),
    "layouts": Option("A,B", "floor patterns to use in place of the suite's", _split_at_commas),
    "ratios": Option("R,S", "the majority colour's shares (default: 0.55,0.65,0.75)", _split_at_commas),
    "width": Option("CELLS", "the width of the suite's floors (default: 150)"),
    "height": Option("CELLS", "the height of the suite's floors (default: 150)"),
    "floor": Option("PICTURE", "a floor of your own, in place of a suite; a pixel is a cell"),
    "agents": Option("N", "the size of the swarm (default: 100)"),
    "start": Option("HOW", "where the agents start: column or random (default: random)"),
    "limit": Option("MINUTES", "the time limit; an agent still undecided counts as wrong (default: 500)"),
    "liars": Option("SHARE", "the share of the agents that lie, 0 to 1 (default: 0)"),
    "liar_kind": Option(
        "NAME", "contrarian (the default), mimic, forger, jammer, blocker, sybil, ambush, or a .py file"
    ),
    "liar_set": Option(
        "KEY=VALUE", "the liar's own settings, with commas", _split_at_commas, repeatable=True
    ),
    "liar_placement": Option("HOW", "where the liars start: mixed or grouped (default: mixed)"),
    "liar_walk": Option("HOW", "how liars move: paper, or honest to move as the others do (default: paper)"),
    "messages": Option("BOOL", "false turns communication off, as a control (default: true)"),
    "range": Option("CELLS", "how far a message carries (default: 1, the eight neighbours)"),
    "sensing_noise": Option("SHARE", "the share of readings whose colour is inverted (default: 0)"),
    "message_noise": Option("SHARE", "the share of messages whose colour is inverted (default: 0)"),
    "message_loss": Option("SHARE", "the share of messages that are lost (default: 0)"),
    "message_bits": Option("N", "the size of a message, 1 to 336 bits (default: 80)"),
    "sensing_spread": Option("SHARE", "each agent adds from 0 to this to its sensing noise (default: 0)"),
    "sensing_fade": Option("SHARE", "what each hour adds to the sensing noise (default: 0)"),
    "world": Option("NAME", "exact (the default), or rough, which sets the next four"),
    "slip": Option("SHARE", "the share of forward steps that fail unnoticed (rough: 0.02)"),
    "veer": Option("SHARE", "the share of moves that add an unnoticed quarter turn (rough: 0.002)"),
    "boxes": Option("SHARE", "the share of the floor under boxes of 5 x 5 cells (rough: 0.022)"),
    "late": Option("MINUTES", "each agent starts up to this late (rough: 2)"),
    "obstacles": Option("PICTURE", "a picture of the floor's size, whose dark pixels are obstacles"),
    "colours": Option("N", "the number of colours, 2 to 8 (default: 2)"),
    "change": Option("MINUTES", "when the two most common colours swap places (default: never)"),
    "set": Option("KEY=VALUE", "the strategy's own settings, with commas", _split_at_commas, repeatable=True),
}
RUNNING = {
    "episodes": Option("N", "episodes of each scenario (default: 10; 1 on ROS)", between(int, 1, 100_000)),
    "processes": Option("N", "on ROS: processes for the agents' nodes (default: 1)", between(int, 1, 1000)),
    "pace": Option("N", "on ROS: the most ticks a second (default: no limit)", between(int, 1, 10**6)),
    "patience": Option("S", "on ROS: seconds to wait for an agent (default: 10)", between(int, 1, 3600)),
}
_SUITE_OPTIONS = ("suite", "layouts", "ratios", "width", "height")


def trial_of(values: Mapping[str, Any]) -> "Trial":
    """The trial that the values of the `TRIAL` options describe."""
    from maps_swarm.trial import Trial, parse

    given = {name: values[name] for name in TRIAL if values.get(name) is not None}
    clashes = [name for name in _SUITE_OPTIONS if name in given]
    if "floor" in given and clashes:
        raise UserError(f"--floor takes the place of --{clashes[0]}; give only one of them")
    for option, field in (("set", "options"), ("liar_set", "liar_options")):
        pairs = [pair.partition("=") for pair in given.pop(option, ())]
        if any(not separator for _, separator, _ in pairs):
            raise UserError(
                f"--{option.replace('_', '-')}: write it as KEY=VALUE, with a decimal point in numbers"
            )
        given[field] = {key: value for key, _, value in pairs}
    return parse(Trial, given)


def experiment_of(values: Mapping[str, Any]) -> "Experiment":
    """That trial, ready to play."""
    from maps_swarm.episode import Experiment

    return Experiment(trial_of(values))
