"""What a GRBL 1.1 controller says: status reports, and its alarms, errors and input pins in words."""

import re
from dataclasses import dataclass, field

from maps_devices.ports import DeviceFault
from maps_devices.segments import Point

AGAIN = "then home again"
NOISE = "check the cable for noise"
# The two switches of an axis share a pin, so only a person can tell which way is off the switch.
_FREE = "press the emergency stop, push the head clear of the switches by hand, release the stop"
_ALARMS = {
    1: ("a limit switch tripped", f"{_FREE} and check the switches' wiring, {AGAIN}"),
    2: ("a move would pass a soft limit", f"{NOISE}, and $130 and $131 against the plot, {AGAIN}"),
    3: ("it was reset while moving", f"release the emergency stop, {AGAIN}"),
    6: ("it was reset while homing", f"release the emergency stop, {AGAIN}"),
    7: ("the safety door opened while homing", f"close it, {AGAIN}"),
    8: ("homing could not back off a switch", f"{_FREE} and check the switches' wiring and $5, {AGAIN}"),
    9: ("homing found no switch", "check motor power, the switches, and that GRBL is built to home X and Y"),
}
_ERRORS = {
    5: ("homing is turned off", "set $22=1"),
    8: ("it is busy", "wait until it is at rest"),
    9: ("it is locked by an alarm", "home it"),
    13: ("the safety door is open", "close it"),
    20: ("it does not know the command", f"{NOISE}, or flash GRBL 1.1"),
}
_REPORT = re.compile(r"<(Idle|Run|Jog|Home|Alarm(?::\d+)?|Check|Sleep|Hold:[01]|Door:[0-4])((?:\|[^|<>]+)+)>")
_NUMBER = r"-?\d{1,7}\.\d{3,4}"  # Python's float() takes more, such as nan
_AXES = re.compile(rf"({_NUMBER}),({_NUMBER})(?:,{_NUMBER})*")


class Garbled(DeviceFault):
    """A fault that noise on the link would explain, so another try may succeed."""

    def __init__(self, problem: str, cure: str = NOISE) -> None:
        super().__init__("gantry", problem, cure)


def fault(problem: str, cure: str) -> DeviceFault:
    return DeviceFault("gantry", problem, cure)


def alarm(code: int) -> DeviceFault:
    problem, cure = _ALARMS.get(code, ("the controller raised an alarm", "home again"))
    return fault(f"{problem} (ALARM:{code})", cure)


def refusal(line: str, code: int) -> Garbled:
    problem, cure = _ERRORS.get(code, ("it arrived garbled", NOISE))
    return Garbled(f"'{line}' was refused, because {problem} (error:{code})", cure)


@dataclass(frozen=True)
class Status:
    """A status report, in mm. Equality ignores the fields that come only in some reports."""

    state: str  # such as Idle, Run, Hold:0 or Alarm
    position: Point
    in_work_coordinates: bool
    pins: str  # a letter for each input that is held
    work_offset: Point | None = field(compare=False)
    overridden: bool = field(compare=False)  # the feed is not at 100 %

    def obstacles(self) -> list[DeviceFault]:
        """The held inputs with which nothing may move. GRBL itself acts only when an input changes."""
        found = []
        if "R" in self.pins:
            cure = "check that the gantry is clear, and release it"
            found.append(fault("the emergency stop button is latched (Pn:R)", cure))
        for axis in sorted(set(self.pins) & set("XY")):
            cure = f"{_FREE}, and if the pin stays held check the switches' wiring and $5"
            found.append(fault(f"a limit switch of {axis} is held (Pn:{axis})", cure))
        if "Z" in self.pins:
            found.append(fault("the unused limit pin of Z is held (Pn:Z)", "link it to GND, and check $5"))
        return found

    def allows(self, *states: str) -> bool:
        return self.state in states and not self.obstacles()

    def require(self, *states: str) -> None:
        if obstacles := self.obstacles():
            raise obstacles[0]
        if self.state not in states:
            cure = f"release any hold button, door switch or emergency stop, {AGAIN}"
            raise fault(f"the controller is in the state {self.state}", cure)


def parse_status(line: str, inches: bool) -> Status | None:
    """None unless the line is a well-formed report. A wrong digit leaves it well-formed."""
    if not (report := _REPORT.fullmatch(line)):
        return None
    fields = dict(part.partition(":")[::2] for part in report[2][1:].split("|"))
    unit = 25.4 if inches else 1.0
    points = {}
    for name in fields.keys() & {"MPos", "WPos", "WCO"}:
        if not (axes := _AXES.fullmatch(fields[name])):
            return None
        points[name] = float(axes[1]) * unit, float(axes[2]) * unit
    if not (position := points.get("MPos") or points.get("WPos")):
        return None
    overridden = not fields.get("Ov", "100,").startswith("100,")
    state = "Alarm" if report[1].startswith("Alarm") else report[1]  # grblHAL may add the code
    return Status(state, position, "MPos" not in points, fields.get("Pn", ""), points.get("WCO"), overridden)
