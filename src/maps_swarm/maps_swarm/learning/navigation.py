"""How the learning agent navigates (skill 1): the state that it senses, and its choice of move."""

from maps_swarm.kit import AGENT, FORWARD, LEFT, RIGHT, WALL, Record, below, helper, uniform, walk
from maps_swarm.learning import skills
from maps_swarm.learning.skills import NAVIGATION

NAVIGATION_RULES = ("rule", "random")
RULE, RANDOM = range(2)
_NONE, _AHEAD, _RIGHT, _BEHIND, _LEFT = range(5)  # the direction of the wall that it last faced


@helper
def sense_surroundings(me: Record, seen: Record) -> None:
    """Update skill 1's state. An agent sees only ahead, but remembers a wall that it has turned from."""
    if me.wall and seen.did in (LEFT, RIGHT):
        me.wall = 1 + (me.wall - 1 + (1 if seen.did == LEFT else 3)) % 4
    elif me.wall == _BEHIND and seen.did == FORWARD:
        me.wall = _NONE
    nearest, place = skills.NOTHING, skills.FRONT
    if seen.ahead == WALL:
        me.wall, nearest = _AHEAD, skills.A_CORNER if seen.open_side else skills.A_WALL
        if seen.open_side:
            place = skills.FRONT_LEFT if seen.open_side == RIGHT else skills.FRONT_RIGHT
    elif seen.ahead >= AGENT:
        nearest = skills.AN_AGENT
    elif me.wall in (_LEFT, _RIGHT):
        nearest, place = skills.A_WALL, skills.ON_LEFT if me.wall == _LEFT else skills.ON_RIGHT
    me.surroundings[0], me.surroundings[1] = nearest, place


@helper
def next_move(me: Record, seen: Record, settings: Record) -> int:
    """The move that the learner, the rule or the policy chooses."""
    if me.external == 1 + NAVIGATION:
        return FORWARD + int(me.actions[NAVIGATION, 0])
    if settings.navigation == RULE:
        return walk(me, seen)
    if settings.navigation == RANDOM or uniform(me) < settings.exploration:
        return FORWARD + below(me, 3)
    return FORWARD + settings.moves[int(me.surroundings[0]), int(me.surroundings[1])]
