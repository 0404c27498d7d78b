"""The GRBL 1.1 serial protocol, over a link that may lose or change a character.

The protocol has no checksum. So a spoilt reply is asked for again, and a reply that cannot be checked against
anything else is believed only when it has come twice.
"""

import re
import time
from collections.abc import Callable

from maps_devices.grbl_replies import AGAIN, Garbled, Status, alarm, fault, parse_status, refusal
from maps_devices.grbl_settings import parse_settings
from maps_devices.link import SWAPPED, Link
from maps_devices.ports import TIMEOUT, DeviceFault

STATUS, HOLD, RESET, FULL_FEED = b"?", b"!", b"\x18", b"\x90"
TICK = 0.02  # s between two chances to give up a wait
POLL = 0.2  # s between status reports, as GRBL's manual advises
PATIENCE = TIMEOUT / 4  # s after which a request, or its answer, is taken for lost
_TRIES = 6
_BOOT = 2.5  # s; opening the port resets an Arduino, whose boot loader then waits
_PROMPT = 0.1  # s in which the answer to a query begins
_VERSION = re.compile(r"Grbl(?:HAL)? (\d+\.\d+)")
_BANNER = re.compile(r"^Grbl|for help\]$")  # one wrong character cannot spoil both ends

Check = Callable[[], None]  # raises to end a wait


class Grbl:
    """Sends one line at a time, so the controller's receive buffer cannot overflow."""

    def __init__(self, link: Link, speed_up: float = 1.0) -> None:
        self.link = link
        self.settings: dict[int, float] = {}
        self.status: Status | None = None  # the latest report
        self.said: list[str] = []  # since the last line was sent, apart from reports and the ok
        self.last_ok = 0.0  # the `time.monotonic()` at which it came
        self._speed_up = speed_up
        self._sent = ""
        self._unanswered = False
        self._refused: Garbled | None = None
        self._spoilt = False  # a line has come that may have been a report

    def connect(self) -> None:
        """Wait for the controller to start, and read its settings."""
        if self._greeting(_BOOT) < 1.1:
            self.reset()
        self.settings = parse_settings(self.query("$$"))

    def reset(self) -> Status:
        """Stops all motion at once, and empties the controller's queue and its half-read line."""
        versions = []
        for _ in range(round(TIMEOUT / PATIENCE)):
            self.link.discard()
            self.link.write(RESET)
            self._unanswered, self._refused = False, None
            versions.append(self._greeting(PATIENCE))
            if versions[-1] >= 1.1 and (status := self._first_report()):
                return status
            if 0 < versions[-1] < 1.1 and versions.count(versions[-1]) > 1:
                raise fault(f"the controller runs GRBL {versions[-1]}", "flash GRBL 1.1")
        raise fault(f"{self.link.device} does not answer as a GRBL controller", SWAPPED)

    def query(self, line: str) -> list[str]:
        """What the controller lists for `$$`, `$N` or `$I`, once it has listed the same twice."""
        answers: list[list[str]] = []
        for _ in range(_TRIES):
            if (answer := self._listing(line)) in answers:
                return answer
            if answer:
                answers.append(answer)
            else:
                self.reset()
        raise fault(f"the answers to {line} are garbled", "check the cable for noise")

    def send(self, line: str) -> None:
        self.said, self._sent, self._unanswered = [], line, True
        self.link.write(line.encode() + b"\n")  # CR LF would be two lines, and get two answers

    def answered(self) -> bool:
        """Whether the last line has had its ok. Raises if any line was refused since the last reset."""
        if self._refused:
            raise self._refused
        return not self._unanswered

    def command(self, line: str, check: Check) -> None:
        """Send a line that is answered at once."""
        self.send(line)
        if not self.wait(self.answered, check, TIMEOUT):
            raise Garbled(f"'{line}' got no answer")

    def ask_status(self, check: Check) -> Status:
        """A well-formed report."""
        began, spoilt = time.monotonic(), 0
        while spoilt < _TRIES:
            while self.listen(0):  # so that a late report is not taken for the answer
                check()
            self.status, self._spoilt = None, False
            self.link.write(STATUS)
            self.wait(lambda: self.status is not None or self._spoilt, check, PATIENCE)
            if self.status:
                return self.status
            spoilt += self._spoilt
            if not self._spoilt and time.monotonic() - began > TIMEOUT:
                raise silence(TIMEOUT)
        raise fault(f"{_TRIES} status reports in a row were garbled", "check the cable for noise")

    def steady_status(self, check: Check) -> Status:
        """A report that has come twice in a row. If the head is moving, that is once it has stopped."""
        deadline = time.monotonic() + 2 * TIMEOUT
        last = self.ask_status(check)
        while (status := self.ask_status(check)) != last or status.state in ("Run", "Hold:1", "Door:2"):
            if time.monotonic() > deadline:
                raise fault("the status reports keep changing", "check the cable for noise")
            last = status
            self.wait(bool, check, POLL / self._speed_up)
        return status

    def wait(self, done: Callable[[], bool], check: Check, timeout: float) -> bool:
        """Listen until `done`, or until the time is up. Gives whether it is done."""
        deadline = time.monotonic() + timeout
        while not done():
            check()
            left = deadline - time.monotonic()
            if not self.listen(min(max(left, 0), TICK)) and left <= 0:  # a late host still reads what came
                return False
        return True

    def listen(self, timeout: float) -> bool:
        """Take in one line, if it comes in time. An alarm or a reset raises its cause."""
        line = self._line(timeout)
        if line is None:
            return False
        if line == "ok":
            self._unanswered, self.last_ok = False, time.monotonic()
        elif status := self._parse(line):
            self.status = status
        elif match := re.fullmatch(r"ALARM:(\d{1,3})", line):
            raise alarm(int(match[1]))
        elif match := re.fullmatch(r"error:(\d{1,3})", line):
            self._refused = refusal(self._sent, int(match[1]))
        elif _BANNER.search(line):
            cure = f"check its power and the emergency stop, {AGAIN}"
            raise fault("the controller has reset, and lost its position", cure)
        elif line:
            self._spoilt |= "|" in line
            self.said = [*self.said[-500:], line]
        return True

    def _listing(self, line: str) -> list[str]:
        """One answer to a query, or nothing if it was spoilt.

        Each query is one character from `$H`, and homing is silent. So silence is ended at once by a reset.
        A busy host can look the same, and is given longer each time.
        """
        patience = _PROMPT / self._speed_up
        while patience < 2 * TIMEOUT:
            self.send(line)
            if heard := self._answer(patience):
                break
            self.reset()
            patience *= 2
        else:
            raise silence(TIMEOUT)
        lines: list[str] = []
        while heard.startswith(("$", "[")) and len(lines) < 500:
            lines.append(heard)
            heard = self._answer(PATIENCE)
        self._unanswered = False
        return lines if heard == "ok" else []

    def _answer(self, timeout: float) -> str:
        """The next line that is neither empty nor a hint, such as follows a banner; "" if none comes."""
        deadline = time.monotonic() + timeout
        while (line := self._line(max(deadline - time.monotonic(), 0))) is not None:
            if line and not line.startswith("[MSG:"):
                return line
        return ""

    def _greeting(self, timeout: float) -> float:
        """The version in the next banner, or 0. It skips a stale ok, an alarm or a blank EEPROM's listing."""
        deadline = time.monotonic() + timeout
        while (left := deadline - time.monotonic()) > 0:
            if match := _VERSION.search(self._line(left) or ""):
                return float(match[1])
        return 0.0

    def _first_report(self) -> Status | None:
        """The banner may have been from a reset of its own, as after an alarm. A report follows the last."""
        self.link.write(STATUS)
        deadline = time.monotonic() + PATIENCE
        while (left := deadline - time.monotonic()) > 0:
            if status := self._parse(line := self._line(left) or ""):
                return status
            if _BANNER.search(line):
                self.link.write(STATUS)
        return None

    def _parse(self, line: str) -> Status | None:
        return parse_status(line, inches=bool(self.settings.get(13)))

    def _line(self, timeout: float) -> str | None:
        line = self.link.read_until(b"\n", timeout)
        return None if line is None else line.decode("ascii", "replace").strip()


def silence(seconds: float) -> DeviceFault:
    return fault(f"the controller was silent for {seconds:.0f} s", "check its cable and its power")
