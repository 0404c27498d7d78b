"""The grid world: what each agent observes, and the effects of its actions.

A tick is one second: `observe`, then every agent's action, then `resolve`. The actions may come from the
batch engine, from ROS nodes or from a reinforcement learner.
"""

import numpy as np

from maps_swarm.compiling import compiled, helper
from maps_swarm.kit import below, coin, colour_at, index_of, uniform
from maps_swarm.liar_view import chase, show_poses
from maps_swarm.records import (
    AGENT,
    AMBUSH,
    BLOCKER,
    CLEAR,
    FORWARD,
    HONEST,
    INBOX_SIZE,
    JAMMER,
    LEFT,
    MIMIC,
    OBSTACLE,
    RIGHT,
    WAIT,
    WALL,
    Record,
)
from maps_swarm.world_state import BORDER, BOX, EMPTY, TRACE_POINTS, TRAIL_TICKS, World


@helper
def _receive(shared: Record, seen: Record, act: Record, arrived: int) -> None:
    """Put a neighbour's message in the inbox. A full inbox keeps a uniform sample (reservoir sampling)."""
    slot = arrived if arrived < INBOX_SIZE else below(shared, arrived + 1)
    if slot < INBOX_SIZE:
        flipped = shared.message_noise > 0 and uniform(shared) < shared.message_noise
        value = act.value
        if shared.value_levels:
            steps = shared.value_levels - 1
            value = 2 * np.rint((value + 1) / 2 * steps) / steps - 1
        seen.senders[slot] = act.sender & shared.sender_mask
        seen.values[slot] = -value if flipped else value
        seen.tags[slot] = act.tag & shared.tag_mask
        for byte in range((shared.data_bits + 7) // 8):
            seen.data[slot, byte] = act.data[byte] & ((1 << min(shared.data_bits - 8 * byte, 8)) - 1)


@helper
def _misread(shared: Record, body: Record, colour: int) -> int:
    """A noisy reading of a cell. A wrong one is any other colour. A fading sensor ends at chance."""
    noise = body.sensing_noise
    if shared.fade:
        noise = max(noise, min(noise + shared.fade * shared.tick, 1 - 1 / shared.colours))
    if noise == 0 or uniform(shared) >= noise:
        return colour
    others = 1 + below(shared, shared.colours - 1) if shared.colours > 2 else 1
    return colour_at((index_of(colour) + others) % shared.colours)


@compiled
def observe(world: World) -> None:
    """Fill `world.seen`. Call it once a tick, since it draws the noise."""
    shared, cells, bodies, acts = world.shared[0], world.cells, world.bodies, world.acts
    reach, stride = shared.range, shared.stride
    for index in range(len(bodies)):
        body, seen = bodies[index], world.seen[index]
        seen.tick, seen.did, seen.colour, seen.open_side = shared.tick - body.late, body.did, 0, 0
        # A liar that always broadcasts may sense too, or it could not follow a route that counts samples.
        if body.did == FORWARD and (not acts[index].broadcast or body.liar not in (HONEST, MIMIC)):
            seen.colour = world.colours[np.uint32(body.cell)]
            if body.sensing_noise or shared.fade:
                seen.colour = _misread(shared, body, seen.colour)

        ahead = cells[np.uint32(body.cell + shared.strides[body.heading])]
        seen.ahead = (
            CLEAR if ahead == EMPTY else WALL if ahead == BORDER else OBSTACLE if ahead == BOX else AGENT
        )
        if ahead == BORDER:
            right = shared.strides[(body.heading + 1) % 4]
            if cells[body.cell + right] == BORDER:
                seen.open_side = LEFT
            elif cells[body.cell - right] == BORDER:
                seen.open_side = RIGHT

        arrived, jammed = 0, False
        for y in range(-reach, reach + 1):
            for x in range(-reach, reach + 1):
                other = cells[np.uint32(body.cell + y * stride + x)]  # unsigned skips the test for index < 0
                if other < 0 or other == index or not acts[other].broadcast:
                    continue
                if bodies[other].liar == JAMMER:
                    jammed = True
                elif not abs(acts[other].value) <= 1:  # true of NaN too
                    shared.malformed += 1
                elif shared.message_loss == 0 or uniform(shared) >= shared.message_loss:
                    _receive(shared, seen, acts[other], arrived)
                    arrived += 1
        seen.heard = 0 if jammed or seen.tick < 0 else min(arrived, INBOX_SIZE)
        if body.liar != HONEST:
            seen.right, seen.wrong = shared.truth, shared.wrong
            if body.liar == BLOCKER:
                seen.chase = chase(world, index)
            elif body.liar >= AMBUSH:
                show_poses(world, index)


@helper
def _measure(shared: Record, act: Record) -> None:
    """Add one agent's tick to the totals behind the broadcasting and weighting measures."""
    if act.opinion:
        shared.broadcast_counts[int(act.opinion == shared.truth), int(act.broadcast)] += 1
    if act.weight_max > 0:
        shared.weighted_ticks += 1
        shared.quorum_distance += abs(act.quorum - (shared.truth > 0))
        shared.weight_distance += abs(act.weight_max - shared.truth * (act.weight_white - act.weight_black))


@helper
def _commit(shared: Record, body: Record, act: Record, colour: int) -> None:
    """Record an agent's answer, and when it first gave it. With two colours, only the sign counts."""
    colour = np.sign(colour) if shared.colours == 2 or colour < 0 else min(colour, shared.colours - 1)
    if colour != body.commit:
        body.commit, body.committed_at = colour, shared.tick
    body.share = act.share


@helper
def _change_floor(world: World) -> None:
    """Swap the two most common colours."""
    shared = world.shared[0]
    for cell in range(len(world.colours)):
        if world.colours[cell] in (shared.truth, shared.wrong):
            world.colours[cell] = shared.truth + shared.wrong - world.colours[cell]
    shared.truth, shared.wrong = shared.wrong, shared.truth


@helper
def _trace(world: World) -> None:
    """Count the honest agents that are right. One that has committed has that colour as its opinion."""
    shared = world.shared[0]
    for index in range(len(world.bodies)):
        body = world.bodies[index]
        if body.liar == HONEST:
            shared.trace[shared.traced, 0] += (body.commit or world.acts[index].opinion) == shared.truth
            shared.trace[shared.traced, 1] += body.commit == shared.truth
    shared.traced += 1


@compiled
def resolve(world: World) -> None:
    """Carry out `world.acts` in the order of the agents, and note whether the episode is over."""
    shared, cells = world.shared[0], world.cells
    shared.tick += 1
    undecided = agreeing = first_opinion = 0
    for index in range(len(world.bodies)):
        body, act = world.bodies[index], world.acts[index]
        if shared.tick <= body.late:
            act.move, act.broadcast, act.opinion, act.commit = WAIT, False, 0, 0
        body.did = WAIT
        if act.move == FORWARD:
            ahead = np.uint32(body.cell + shared.strides[body.heading])
            if cells[ahead] == EMPTY:
                body.did = FORWARD
                if shared.slip == 0 or uniform(body) >= shared.slip:
                    cells[body.cell], cells[ahead] = EMPTY, index
                    body.cell = ahead
        elif LEFT <= act.move <= RIGHT:
            body.heading, body.did = (body.heading + (1 if act.move == RIGHT else 3)) % 4, act.move
        if shared.veer and body.did and uniform(body) < shared.veer:
            body.heading = (body.heading + coin(body)) % 4
        if shared.tick <= TRAIL_TICKS:
            world.trails[index, shared.tick - 1] = body.cell

        if body.liar != HONEST or body.lost:
            continue
        if not body.commit:
            _measure(shared, act)
        if shared.change:  # an answer may then be revised, and the episode runs to its limit
            _commit(shared, body, act, act.commit or (act.opinion if shared.by_unanimity else body.commit))
        elif act.commit and not body.commit:
            _commit(shared, body, act, act.commit)
        elif not body.commit:
            undecided += 1
            if shared.by_unanimity:
                opinion = np.sign(act.opinion) if shared.colours == 2 else act.opinion
                first_opinion = first_opinion or opinion
                agreeing += opinion != 0 and opinion == first_opinion

    shared.over = shared.tick >= shared.limit or (not shared.change and agreeing == undecided)
    if shared.over and shared.by_unanimity:
        for index in range(len(world.bodies)):
            body, act = world.bodies[index], world.acts[index]
            if body.liar == HONEST and not body.commit and not body.lost:
                _commit(shared, body, act, act.opinion)
    while shared.traced < TRACE_POINTS and shared.trace_ticks[shared.traced] <= shared.tick:
        _trace(world)
    if shared.tick == shared.change:
        _change_floor(world)


@compiled
def distinct_cells(world: World) -> float:
    """The mean number of different cells that an honest agent visited in the first TRAIL_TICKS."""
    last_visitor = np.full(len(world.cells), -1, np.int16)
    count = honest = 0
    for index in range(len(world.bodies)):
        if world.bodies[index].liar == HONEST:
            honest += 1
            for tick in range(min(world.shared[0].tick, TRAIL_TICKS)):
                count += last_visitor[world.trails[index, tick]] != index
                last_visitor[world.trails[index, tick]] = index
    return count / honest
