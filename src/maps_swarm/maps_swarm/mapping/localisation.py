"""Works out where an agent has been, from its contacts with the walls, by the Viterbi algorithm.

The hidden state at a contact is which wall it is, and the place along that wall. Between two contacts the
agent either kept its heading, or made one unnoticed quarter turn at some entry, or was lost. A transition's
cost is its negative log-likelihood: how far it misses the wall, how far it strays through the others, and
how badly the colours that were sensed fit the map so far. The frame is the agent's own: wall 0 is at the
greatest x and wall 1 at the greatest y, but these may be any of the real walls.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from maps_swarm.kit import Record, helper
from maps_swarm.mapping.grid import tile_at
from maps_swarm.mapping.path_log import (
    MAX_ENTRIES,
    MAX_LEGS,
    change_rate,
    displacement,
    first_entry,
    leg_entries,
    main_colour,
)

BINS = 32  # of places along a wall
STATES = 4 * BINS
BOTH_AXES = 3
LOST = 2**15 - 1  # in place of a turn: the leg has no explanation, so its samples have no place
TURN_COST, LOST_COST = 4.5, 11.0  # the prior costs of one unnoticed turn at a given entry, and of several
BEAM = 4.0  # only states within this cost of the best are tried with a turn
COLOUR_WEIGHT = 0.3  # on the colours' log-likelihood, since nearby samples are not independent
_NEVER = 1e9

LOCALISATION = {
    "costs": (float, STATES),  # of the best path to each state at the last contact
    "state": int,  # the cheapest of those
    "margin": float,  # the cost of the best state at any other wall
    "turned": bool,  # whether the likeliest path has an unnoticed turn
    "just_turned": bool,  # whether its last leg has one
    "axes": int,  # a bit for each axis on which it has met a wall
    "slip_sum": float,  # the numerator and denominator of the least-squares estimate of the slip
    "slip_weight": float,
    # For each leg and each state at its end:
    "alongs": ("u2", (MAX_LEGS, STATES)),  # the exact place along the wall, in cells
    "parents": ("u1", (MAX_LEGS, STATES)),  # the state at its start
    "turns": ("i2", (MAX_LEGS, STATES)),  # 0, LOST, or ±(1 + the entries before the turn); right is positive
}


@helper
def pose(me: Record, leg: int, state: int, settings: Record) -> tuple[float, float, int]:
    """The x and y of a state at the end of a leg, and the right turns from its headings to the map's."""
    wall, along = state // BINS, float(me.alongs[leg % MAX_LEGS, state])
    quarters = (wall - me.leg_headings[leg % MAX_LEGS]) % 4
    if wall % 2:
        return along, settings.height - 1.0 if wall == 1 else 0.0, quarters
    return settings.width - 1.0 if wall == 0 else 0.0, along, quarters


@helper
def _stride(me: Record, settings: Record) -> float:
    """The cells that a forward step gains on average. The prior is no slip, weighted as a short leg."""
    return 1 - me.slip_sum / (me.slip_weight + 0.3 * settings.width * settings.height)


@helper
def _position(
    me: Record, start: tuple[float, float, int], first: int, entry: int, turn: int, stride: float
) -> tuple[float, float]:
    """Where an entry starts, if the leg from entry `first` began at the pose `start` and had this turn."""
    x, y, quarters = start
    bend = min(first + abs(turn) - 1, entry) if turn else entry
    before = displacement(me, first, bend, quarters)
    after = displacement(me, bend, entry, quarters + (1 if turn > 0 else 3))
    return x + stride * (before[0] + after[0]), y + stride * (before[1] + after[1])


@helper
def _outside(x: float, y: float, settings: Record) -> float:
    return max(-x, x - settings.width + 1, -y, y - settings.height + 1, 0.0)


@helper
def _past_wall(x: float, y: float, wall: int, settings: Record) -> float:
    return (x - settings.width + 1, y - settings.height + 1, -x, -y)[wall]


@helper
def _colour_cost(me: Record, start: tuple[float, float, int], leg: int, turn: int, settings: Record) -> float:
    """The negative log-likelihood ratio of a leg's colours, by the map against by their overall shares."""
    first, end = leg_entries(me, leg)
    decay, stride = 2.5 * change_rate(me) + 1 / (me.pairs + 1), _stride(me, settings)
    ratio = 1.0
    for entry in range(first + 1, min(end, first + 200), 4):
        colour = main_colour(me, entry, settings.colours)
        x, y = _position(me, start, first, entry, turn, stride)
        tile = tile_at(x, y, settings)
        if colour >= 0:
            correlation = 0.95 / (1 + decay * (me.gaps[tile] + settings.entry_steps)) ** 2
            ratio *= (
                1
                - correlation
                + correlation * (me.tile_colours[tile] == colour) / max(me.shares[colour], 0.2)
            )
    return -COLOUR_WEIGHT * math.log(ratio)


@helper
def _begin(me: Record, settings: Record) -> None:
    """The first contact may be anywhere along its wall. On a square floor, any wall is wall 0."""
    first, end = leg_entries(me, 0)
    for state in range(STATES):
        wall, fraction = state // BINS, (state % BINS + 0.5) / BINS
        me.alongs[0, state] = int(fraction * (settings.width if wall % 2 else settings.height))
        x, y, quarters = pose(me, 0, state, settings)
        back = displacement(me, end, first, quarters)
        me.costs[state] = abs(fraction - 0.5) + min(
            _outside(x + back[0], y + back[1], settings) / settings.entry_steps, TURN_COST
        )
        if wall > (settings.width != settings.height):
            me.costs[state] = _NEVER


@helper
def _extend(me: Record, settings: Record) -> None:
    """One step of the Viterbi algorithm, over the leg that has just ended."""
    leg, costs = me.legs - 1, np.zeros(STATES)
    slot, (first, end) = leg % MAX_LEGS, leg_entries(me, leg)
    stride, sigma = _stride(me, settings), settings.entry_steps * (0.4 + 0.007 * (end - first))
    for state in range(STATES):
        costs[state], me.parents[slot, state], me.turns[slot, state] = LOST_COST, me.state, LOST
        side = settings.width if state // BINS % 2 else settings.height
        me.alongs[slot, state] = int((state % BINS + 0.5) / BINS * side)
    for parent in range(STATES):
        start = pose(me, leg - 1, parent, settings)
        latest = end - first + 1 if me.costs[parent] <= BEAM else 0
        for turn in range(-latest, latest + 1):
            x, y = _position(me, start, first, end, turn, stride)
            wall = (start[2] + me.heading + (turn > 0) - (turn < 0)) % 4
            miss = _past_wall(x, y, wall, settings)
            if abs(miss) > 8 * sigma:
                continue
            along, side = (x, settings.width) if wall % 2 else (y, settings.height)
            inside = min(max(along, 0.0), side - 1.0)
            bend = _position(me, start, first, first + max(abs(turn) - 1, 0), 0, stride)
            squared = miss**2 + (along - inside) ** 2 + _outside(bend[0], bend[1], settings) ** 2
            # Student's t with four degrees of freedom, since the slip may be greater than was learnt so far.
            cost = me.costs[parent] + TURN_COST * (turn != 0) + 2.5 * math.log(1 + squared / (4 * sigma**2))
            state = wall * BINS + int((inside + 0.5) * BINS / side)
            if cost < costs[state]:
                costs[state], me.parents[slot, state], me.turns[slot, state] = cost, parent, turn
                me.alongs[slot, state] = int(inside + 0.5)
    for state in range(STATES):
        me.costs[state] = costs[state]
        if me.turns[slot, state] != LOST and me.axes == BOTH_AXES:
            start = pose(me, leg - 1, me.parents[slot, state], settings)
            me.costs[state] += _colour_cost(me, start, leg, int(me.turns[slot, state]), settings)


@helper
def _learn_slip(me: Record, settings: Record) -> None:
    """If the last leg had no turn, regress the distance by which it overshot the wall on its length."""
    leg, wall = me.legs - 1, me.state // BINS
    if leg and not me.turns[leg % MAX_LEGS, me.state]:
        start = pose(me, leg - 1, me.parents[leg % MAX_LEGS, me.state], settings)
        first, end = leg_entries(me, leg)
        x, y = _position(me, start, first, end, 0, 1.0)
        overshoot = _past_wall(x, y, wall, settings)
        length = overshoot - _past_wall(start[0], start[1], wall, settings)
        if abs(overshoot) < 0.3 * length:
            me.slip_sum += overshoot * length
            me.slip_weight += length**2


@helper
def localise(me: Record, settings: Record) -> None:
    """Update the likeliest path, after a leg has ended."""
    if me.legs == 1:
        _begin(me, settings)
    else:
        _extend(me, settings)
    for state in range(STATES):
        if me.costs[state] < me.costs[me.state]:
            me.state = state
    me.axes |= 1 << me.state // BINS % 2
    least = me.costs[me.state]
    me.margin, me.just_turned = _NEVER, me.turns[(me.legs - 1) % MAX_LEGS, me.state] != 0
    for state in range(STATES):
        me.costs[state] -= least
        if state // BINS != me.state // BINS:
            me.margin = min(me.margin, me.costs[state])
    _learn_slip(me, settings)


@helper
def is_odometry_exact(me: Record, settings: Record) -> bool:
    """Whether its contacts with the walls have shown neither slip nor an unnoticed turn."""
    return not me.turned and _stride(me, settings) > 0.995


@helper
def _place_leg(
    me: Record,
    leg: int,
    start: tuple[float, float, int],
    turn: int,
    miss: tuple[float, float],
    places: NDArray[Any],
    samples: NDArray[Any],
    settings: Record,
) -> None:
    """Place a leg's entries. What it misses its end by is spread evenly along it."""
    (first, end), oldest, stride = leg_entries(me, leg), first_entry(me), _stride(me, settings)
    here = start[0], start[1]
    for entry in range(first, end):
        there, share = (
            _position(me, start, first, entry + 1, turn, stride),
            (entry - first + 0.5) / (end - first),
        )
        places[entry - oldest, 0] = (here[0] + there[0]) / 2 + share * miss[0]
        places[entry - oldest, 1] = (here[1] + there[1]) / 2 + share * miss[1]
        here = there
        for colour in range(settings.colours):
            samples[entry - oldest] += me.counts[entry % MAX_ENTRIES, colour]


@helper
def place_entries(me: Record, places: NDArray[Any], samples: NDArray[Any], settings: Record) -> None:
    """Fill in the position and the number of samples of each kept entry, along the likeliest path.

    A lost leg keeps 0 samples. The leg in progress is taken to have had no turn.
    """
    state, stride, me.turned = me.state, _stride(me, settings), False
    for leg in range(me.legs, me.first_leg - 1, -1):
        (first, end), finish = leg_entries(me, leg), pose(me, min(leg, me.legs - 1), state, settings)
        start, turn, miss = finish, 0, (0.0, 0.0)
        if leg == 0:
            back = displacement(me, end, first, finish[2])
            start = finish[0] + stride * back[0], finish[1] + stride * back[1], finish[2]
        elif leg < me.legs:
            turn, state = int(me.turns[leg % MAX_LEGS, state]), int(me.parents[leg % MAX_LEGS, state])
            me.turned |= turn != 0
            if turn == LOST:
                continue
            start = pose(me, leg - 1, state, settings)
            last = _position(me, start, first, end, turn, stride)
            miss = finish[0] - last[0], finish[1] - last[1]
        _place_leg(me, leg, start, turn, miss, places, samples, settings)
