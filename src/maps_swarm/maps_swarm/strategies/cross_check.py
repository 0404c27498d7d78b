"""The default: each agent maps the floor itself, and looks for longer if the agents that it meets disagree.

An agent's answer always comes from its own samples. Once their lead reaches `sureness` standard errors, it
has a provisional answer, and in silence it would commit to that. Messages can only raise the lead that it
waits for, up to `caution`. It changes its answer only if its own samples later contradict it. So however many
liars there are, and whatever ids they use, they can cost it time but hardly any accuracy.

It reads no ids, keeps no timetable, and finds its own errors of motion from its contacts with the walls.
"""

import math
from dataclasses import dataclass

from maps_core.errors import UserError
from maps_swarm.kit import (
    FORWARD,
    MAX_COLOURS,
    WALL,
    Record,
    announce,
    colour_at,
    colour_heard,
    helper,
    index_of,
    setting,
)
from maps_swarm.mapping.estimate import ESTIMATE, estimate_without_map, update_estimate
from maps_swarm.mapping.grid import GRID, TILES
from maps_swarm.mapping.localisation import BOTH_AXES, LOCALISATION, is_odometry_exact, localise
from maps_swarm.mapping.path_log import (
    PATH_LOG,
    change_rate,
    close_entry,
    close_leg,
    first_entry,
    forget_before,
    leg_entries,
    log_move,
)
from maps_swarm.mapping.route import ROUTE, choose_any_direction, follow_line, intended_heading, leave_wall
from maps_swarm.odometer import steer
from maps_swarm.strategy import Arena

LIARS = {"ambush": {"lead": 4}}  # the worst found

# The widest gaps in its map, in units of the floor's size, with which an agent speaks, and answers.
SPEAKING_GAP, ANSWERING_GAP = 0.31, 0.22
FULL_VALUE = 4.0  # the standard errors that a message's value of ±1 stands for
LEANING = 0.45  # the standard errors below which a sender counts as unsure
ENCOUNTER = 8  # ticks for which what it hears counts as one encounter
INTERIM = 20  # entries of the log between estimates that are made away from a wall

MANY_COLOURS = True
STATE = (
    ESTIMATE
    | ROUTE
    | {
        "answer": int,  # the provisional colour, or 0
        "speaking": bool,
        "assessed": int,  # the number of entries at its last estimate
        "next_encounter": int,  # the tick from which a message counts again
        "encounters": float,  # so far; older ones count less
        "support": (float, MAX_COLOURS),  # those in which the sender leant toward each colour
    }
    | PATH_LOG
    | GRID
    | LOCALISATION
)


@dataclass(frozen=True)
class Settings:
    # The lead that it needs in silence.
    sureness: float = setting(1.5, unit="standard errors", low=0, high=20)
    # The most that messages make it need.
    caution: float = setting(3.0, unit="standard errors", low=0, high=20)
    patience: float = setting(30.0, unit="crossings", low=1, high=10_000)  # then it commits to its best guess
    precision: float = setting(1.0, low=0, high=1)  # the standard error of the share that it also waits for
    # For a floor that changes; 0 is for ever.
    memory: float = setting(0.0, unit="minutes", low=0, high=100_000)

    def __post_init__(self) -> None:
        if self.caution < self.sureness:
            raise UserError(f"caution: {self.caution:g} is below the sureness of {self.sureness:g}; raise it")


def constants(settings: Settings, arena: Arena) -> dict[str, object]:
    size = math.sqrt(arena.width * arena.height)
    columns = min(max(round(TILES * arena.width / size), 1), arena.width, TILES**2)
    return {
        "size": size,
        "entry_steps": max(round(size / 50), round(max(arena.width, arena.height) / 200), 1),
        "stair": max(size / 25, 1.5),  # how far the staircase strays from its line, in cells
        "columns": columns,
        "rows": min(TILES**2 // columns, arena.height),
        "deadline": min(round(settings.patience * max(arena.width, arena.height, 100)), arena.ticks - 1),
    }


@helper
def listen(me: Record, seen: Record, colours: int) -> None:
    """Count one voice for each encounter, shared among the messages that open it. Ids are ignored."""
    if seen.heard and me.speaking and seen.tick >= me.next_encounter:
        me.next_encounter = seen.tick + ENCOUNTER + 1
        me.encounters += 1
        for k in range(seen.heard):
            if abs(seen.values[k]) * FULL_VALUE >= LEANING:
                me.support[index_of(colour_heard(seen, k, colours))] += 1 / seen.heard


@helper
def needed_lead(me: Record, settings: Record) -> float:
    """The standard errors that confirm the answer. They rise if under a third of the voices support it."""
    doubters = me.encounters - 3 * me.support[index_of(me.answer)]
    return min(settings.sureness + 0.45 * max(doubters, 0.0), settings.caution)


@helper
def weigh(me: Record, act: Record, overdue: bool, settings: Record) -> None:
    """Act on a new estimate: update the message and the provisional answer, and commit if it is time."""
    colour, z = colour_at(me.leader), me.lead / me.error if me.error else 0.0
    announce(act, colour, min(z / FULL_VALUE, 1.0))
    me.speaking |= me.error > 0 and me.gap < SPEAKING_GAP
    evidence = z if me.gap < ANSWERING_GAP else -1.0
    # It takes more to overturn an answer than to reach one, so that a delay cannot undo a right answer.
    enough = settings.sureness if overdue or not me.answer or settings.memory else settings.caution
    if evidence >= enough or (overdue and not me.answer):
        me.answer = colour
    act.opinion = me.answer or colour
    is_precise = me.error <= 2 * settings.precision
    if overdue or (colour == me.answer and is_precise and evidence >= needed_lead(me, settings)):
        act.commit = me.answer
    act.share = me.shares[index_of(act.commit or act.opinion)]


@helper
def assess(me: Record, seen: Record, act: Record, settings: Record) -> None:
    """Estimate the shares from the log, and weigh the result."""
    fading = math.exp((me.assessed - me.entries) * settings.entry_steps / (10 * settings.size))
    me.assessed, me.encounters = me.entries, me.encounters * fading
    for colour in range(settings.colours):
        me.support[colour] *= fading
    if settings.memory:
        forget_before(me, seen.tick - int(60 * settings.memory))
    overdue = seen.tick == settings.deadline and not act.commit
    if overdue:
        close_entry(me)
    last_contact = leg_entries(me, me.legs)[0]
    if overdue and (me.axes != BOTH_AXES or me.entries - last_contact > last_contact - first_entry(me)):
        estimate_without_map(me, settings.colours)
    else:
        update_estimate(me, settings)
    weigh(me, act, overdue, settings)


def step(me: Record, seen: Record, act: Record, settings: Record) -> None:
    log_move(me, seen, settings.entry_steps)
    if seen.tick == 0:
        choose_any_direction(me)
    follow_line(me, seen, settings)
    mapping = not act.commit or settings.memory > 0
    at_wall = seen.ahead == WALL and intended_heading(me) == me.heading
    if mapping:
        listen(me, seen, settings.colours)
        if at_wall:
            close_leg(me, seen.tick)
            localise(me, settings)
        # Away from a wall its position is unchecked, so it relies on that only if it has never been wrong.
        interim = (
            me.entries >= me.assessed + INTERIM and me.axes == BOTH_AXES and is_odometry_exact(me, settings)
        )
        if at_wall or interim or (seen.tick == settings.deadline and not act.commit):
            assess(me, seen, act, settings)
    if at_wall:
        leave_wall(me, mapping, settings)
    act.move = steer(me, intended_heading(me))
    # It cannot sense while it speaks. On a smooth floor, one sample in three cells is enough.
    has_turn = seen.tick % 3 > 0 if change_rate(me) < 0.2 else seen.tick % 6 == 0
    act.broadcast = not mapping or (me.speaking and (has_turn or act.move != FORWARD))


def lie(me: Record, seen: Record, act: Record, settings: Record) -> None:
    """Support the wrong colour. That lets a mistaken agent commit, and delays one that is right."""
    announce(act, seen.wrong, 1.0)
