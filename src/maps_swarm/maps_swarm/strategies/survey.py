"""Sample the floor, meet, and commit only to a result that holds even if some agents lie.

It assumes nothing about the floor's pattern. In each round an agent samples along a billiard path, whose mean
is unbiased on any floor. It then joins the others on a roundabout, pools their means, and votes for the
colour that the pool supports. It commits when a quorum of those that it meets vote the same way. Otherwise
all sample again, so only hard floors take long. An agent that has committed goes on, since the others need
its samples.
"""

from dataclasses import dataclass

from maps_swarm.kit import Record, coin, helper, setting, sign
from maps_swarm.odometer import ODOMETER, track
from maps_swarm.strategy import Arena
from maps_swarm.survey import ballots
from maps_swarm.survey.ballots import BALLOTS, LISTENING, UNSURE
from maps_swarm.survey.billiard import BILLIARD
from maps_swarm.survey.route import MEET, ROUTE, desired_heading, leave_meeting, move, start_first_round
from maps_swarm.survey.timetable import MAX_ROUNDS, timetable

LIARS = {"ambush": {"place": "ring", "radius": 0.21, "pace": 0.0}}  # the worst found

# An agent's `vote` is the colour that its pooled means show clearly, or 0.
STATE = ODOMETER | BILLIARD | ROUTE | BALLOTS | {"vote": int}


@dataclass(frozen=True)
class Settings:
    tolerance: float = setting(0.15, low=0, high=0.45)  # the share of senders that may be liars
    first_tolerance: float = setting(0.15, low=0, high=0.45)  # the same, after only half a loop
    sureness: float = setting(1.0, unit="standard errors", low=0, high=10)
    quorum: int = setting(8, unit="agents", low=1, high=50)
    rounds: int = setting(5, low=1, high=MAX_ROUNDS)  # after the last, an agent commits to its best guess


def constants(settings: Settings, arena: Arena) -> dict[str, object]:
    return timetable(arena, settings.rounds)


@helper
def colour_to_commit(me: Record, own: float, tick: int, settings: Record) -> int:
    """Update the agent's vote, and return the colour to commit to, or 0 if it is not yet sure."""
    loops, pool = max(me.loops, 0.5), me.pool_size + 1
    # A vote counts only within a quorum, whose members have heard other agents too if the meeting is busy.
    # So the sample behind a commitment is larger than this pool.
    sample_size = min(int(pool * min(max(pool / 10, 1), 3)), settings.agents)
    colour, significant = ballots.robust_majority(me, own, loops, sample_size, settings)
    me.vote = colour if significant else 0
    few = 0.2 * min(loops, 1) * min(settings.agents, 100) + 1
    if colour != sign(own) and ballots.supporters_of(me, colour) <= few:
        colour = 0  # so few senders could all be liars that chased it, so they do not overrule its samples
    if ballots.has_quorum(me, colour, me.vote, loops, settings):
        return colour
    if tick == settings.deadline:
        return colour or sign(own) or coin(me)
    closing = tick == settings.closes[me.round] and me.loops >= 1
    return colour if closing and ballots.robust_majority(me, own, loops, pool, settings)[1] else 0


def step(me: Record, seen: Record, act: Record, settings: Record) -> None:
    track(me, seen, settings)
    if seen.tick == 0:
        start_first_round(me, settings)
    me.last_colour = seen.colour or me.last_colour
    meeting = me.phase == MEET and seen.tick >= settings.opens[me.round]
    closing = seen.tick == settings.closes[me.round]
    if not act.commit:
        if me.phase == MEET:
            ballots.listen(me, seen, seen.tick > settings.opens[me.round] + settings.period)
        if (meeting and (closing or seen.tick % settings.period == 0)) or seen.tick == settings.deadline:
            act.commit = colour_to_commit(me, act.value, seen.tick, settings)
    if closing and me.round < MAX_ROUNDS - 1:
        me.round += 1
        if me.phase == MEET:
            ballots.end_meeting(me, me.loops >= 1)  # the means of half a loop are too noisy to keep
            leave_meeting(me)

    act.move = move(me, seen, desired_heading(me, seen, settings))
    act.broadcast = me.phase == MEET
    act.value = me.lead / max(me.samples, 1)
    act.tag = UNSURE + (act.commit or me.vote) if act.commit or meeting else LISTENING
    act.opinion = act.commit or sign(me.lead)


def lie(me: Record, seen: Record, act: Record, settings: Record) -> None:
    """Claim that the whole floor has the wrong colour, and vote for it."""
    act.tag = UNSURE + sign(act.value)
