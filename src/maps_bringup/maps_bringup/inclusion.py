"""What a launch file does differently when a user's own includes it. None of this needs `launch`."""

from collections.abc import Collection, Iterable, Mapping

from maps_core.errors import UserError, suggest

# Every launch file has these: each one's default and description.
ARGUMENTS = {
    "namespace": ("", "put before every node, topic, service and frame"),
    "domain": ("", "the ROS domain; by default a free one, or the including launch file's"),
    "exit_when_done": ("", "whether the launch ends with this graph; by default, unless it is included"),
}
# Read by launch and launch_ros themselves, or passed to every robot's launch file by habit.
_OF_LAUNCH = (
    "emulate_tty",
    "launch-prefix",
    "launch-prefix-filter",
    "ros_namespace",
    "sigkill_timeout",
    "sigterm_timeout",
    "use_sim_time",
)


def check_arguments(command_line: Iterable[str], known: Collection[str]) -> None:
    """Refuse an unknown one. Launch would ignore it, and a mistyped start:=false would move the gantry."""
    for given in command_line:
        name, separator, _ = given.partition(":=")
        if separator and name not in known and name not in _OF_LAUNCH:
            raise UserError(f"unknown argument '{name}'; {suggest(name, known)}")


def resolve(
    given: Mapping[str, str], pushed: str, environment: Mapping[str, str], *, alone: bool
) -> tuple[dict[str, str], bool]:
    """The graph's values, and whether the launch ends with it. `pushed` is the enclosing namespace."""
    values = dict(given)
    ending = values.pop("exit_when_done")
    ends_launch = is_true("exit_when_done", ending) if ending else alone
    own, pushed = values["namespace"], pushed.rstrip("/")
    # A parent often pushes its own namespace:= argument, which we inherit too. It counts once.
    if not own or (pushed.endswith(f"/{own.strip('/')}") and not own.startswith("/")):
        values["namespace"] = pushed
    elif not own.startswith("/"):
        values["namespace"] = f"{pushed}/{own}"
    if not alone and not values["domain"]:
        values["domain"] = environment.get("ROS_DOMAIN_ID") or "0"
    return values, ends_launch


def is_true(name: str, value: str) -> bool:
    if value.lower() not in ("true", "false"):
        raise UserError(f"{name}:={value} is neither true nor false")
    return value.lower() == "true"
