"""What the world tells liars, and no honest agent: the right answer, and where to find an agent."""

from maps_swarm.compiling import helper
from maps_swarm.records import FORWARD, HONEST, LEFT, RIGHT, WAIT, Record
from maps_swarm.world_state import BLOCKER_RANGE, World

RETARGET = 30  # ticks between a liar's choices of target


@helper
def chase(world: World, index: int) -> int:
    """1 + the move that takes a blocker in front of the nearest honest agent, or 0 if it sees none."""
    shared, body = world.shared[0], world.bodies[index]
    nearest, east, south = 4 * BLOCKER_RANGE, 0, 0
    for y in range(-BLOCKER_RANGE, BLOCKER_RANGE + 1):
        for x in range(-BLOCKER_RANGE, BLOCKER_RANGE + 1):
            other = world.cells[body.cell + y * shared.stride + x]
            if other >= 0 and world.bodies[other].liar == HONEST:
                heading = world.bodies[other].heading
                dx, dy = x + (heading == 0) - (heading == 2), y + (heading == 1) - (heading == 3)
                if abs(dx) + abs(dy) < nearest:
                    nearest, east, south = abs(dx) + abs(dy), dx, dy
    if nearest == 4 * BLOCKER_RANGE:
        return 0
    toward = (east, south, -east, -south)
    if toward[body.heading] > 0:
        return 1 + FORWARD
    return 1 + (WAIT if nearest == 0 else RIGHT if toward[(body.heading + 1) % 4] > 0 else LEFT)


@helper
def _place(shared: Record, body: Record) -> tuple[int, int]:
    return body.cell % shared.stride - shared.border, body.cell // shared.stride - shared.border


@helper
def _choose_target(world: World, body: Record) -> None:
    """Pick the nearest honest agent among those that have not committed and that the fewest liars follow."""
    shared, bodies = world.shared[0], world.bodies
    if body.target:
        bodies[body.target - 1].hunters -= 1
    x, y = _place(shared, body)
    best = 1 << 62
    for index in range(len(bodies)):
        other = bodies[index]
        if other.liar == HONEST:
            other_x, other_y = _place(shared, other)
            cost = (
                (int(other.commit != 0) << 40) + (other.hunters << 20) + abs(other_x - x) + abs(other_y - y)
            )
            if cost < best:
                best, body.target = cost, 1 + index
    bodies[body.target - 1].hunters += 1


@helper
def show_poses(world: World, index: int) -> None:
    """Give a liar its own true pose, and that of its target."""
    shared, body, seen = world.shared[0], world.bodies[index], world.seen[index]
    if not body.target or (shared.tick + index) % RETARGET == 0:
        _choose_target(world, body)
    target = world.bodies[body.target - 1]
    seen.x, seen.y = _place(shared, body)
    seen.target_x, seen.target_y = _place(shared, target)
    seen.facing, seen.target_facing = body.heading, target.heading
