"""Measures a built rig, with an operator who holds the sheet, the ruler and the level."""

import contextlib
import math
from datetime import UTC, datetime
from typing import Literal, Protocol

import cv2
import numpy as np
from maps_core.calibration import (
    FRAME_SIDE,
    MAX_ZERO_DEG,
    AgentCalibration,
    Calibration,
    CameraCalibration,
    fingerprint,
)
from maps_core.looks import Look, Reading
from maps_core.radar import LEAST_RANGE, a_scan, unambiguous_range
from maps_core.rig import AgentSettings, Rig

from maps_devices import opening
from maps_devices.camera import Camera, has_exposure
from maps_devices.ports import DeviceFault, Ports
from maps_devices.radar import Radar
from maps_devices.servo import Servo

Setup = Literal["clear", "white", "covered", "sky", "ground"]

_WHITE = 220.5  # the sheet's brightest level, which leaves room for the sun to come out
_AVERAGED = 8  # frames or sweeps


class Operator(Protocol):
    def arrange(self, name: str, setup: Setup) -> None:
        """Return once the gantry or this agent is set up so. It is `clear` when it is free to move."""

    def lean(self, name: str) -> float:
        """Degrees by which this agent's arm leans toward +x."""

    def corner(self) -> tuple[float, float]:
        """Metres from the spot under the head to the plot's corner."""

    def object_to(self, problem: str) -> None:
        """The last answer cannot be used, and is asked for again."""


def calibrate(rig: Rig, name: str, earlier: Calibration, operator: Operator, ports: Ports) -> Calibration:
    """Measure the `gantry`, or the agent of this name. Gives that part alone."""
    if name == "gantry":
        return Calibration(ports.emulated, origin=_origin(rig, earlier, operator, ports))
    return Calibration(ports.emulated, agents={name: _agent(rig, rig.agent(name), operator, ports)})


def _origin(rig: Rig, earlier: Calibration, operator: Operator, ports: Ports) -> tuple[float, float]:
    try:
        gantry = opening.open_gantry(rig, earlier, ports)
    except DeviceFault:
        if earlier.origin is None:
            raise
        gantry = opening.open_gantry(rig, Calibration(), ports)  # the plot may have outgrown the old corner
    with contextlib.closing(gantry):
        operator.arrange("gantry", "clear")
        gantry.home(lambda: True)
        while True:
            gantry.move(0.0, 0.0, lambda: True)
            dx, dy = operator.corner()
            if dx == dy == 0:
                return gantry.origin
            origin = round(gantry.origin[0] + dx, 5), round(gantry.origin[1] + dy, 5)
            try:
                gantry.check_reach(origin)
                gantry.origin = origin
            except DeviceFault as fault:
                operator.object_to(f"{fault.problem}; move the plot's pegs, or measure again")


def _agent(rig: Rig, agent: AgentSettings, operator: Operator, ports: Ports) -> AgentCalibration:
    zero = 0.0
    camera = None
    background: tuple[tuple[float, float], ...] = ()
    with contextlib.closing(opening.open_instrument(rig, agent, None, ports)) as instrument:
        if servo := opening.open_servo(rig, agent, None, ports):
            with contextlib.closing(servo):
                zero = _zero(agent, servo, operator)
        if isinstance(instrument, Camera) and agent.band != "thermal":
            camera = _camera(agent, instrument, has_exposure(agent, rig.wiring(agent).device), operator)
        elif isinstance(instrument, Radar):
            background = _background(agent, instrument, operator)
        else:
            instrument.read(Look(0, 0.0, 0.0))  # it has nothing to measure, but must work
    now = datetime.now(UTC).isoformat(timespec="seconds")
    return AgentCalibration(fingerprint(rig, agent), now, zero, camera, background)


def _zero(agent: AgentSettings, servo: Servo, operator: Operator) -> float:
    operator.arrange(agent.name, "clear")
    while True:
        servo.turn(0.0)
        lean = operator.lean(agent.name)
        if lean == 0:
            return servo.zero_deg
        if abs(servo.zero_deg - lean) <= MAX_ZERO_DEG:
            servo.zero_deg = round(servo.zero_deg - lean, 3)
        else:
            operator.object_to(
                f"that is more than {MAX_ZERO_DEG}° from the servo's centre; refit the arm on its shaft, "
                "or negate us_per_deg if the arm turned the wrong way"
            )


def _camera(agent: AgentSettings, camera: Camera, lock: bool, operator: Operator) -> CameraCalibration:
    operator.arrange(agent.name, "white")
    exposure = _exposure(agent, camera) if lock else None
    white = _frame(camera, _AVERAGED)
    operator.arrange(agent.name, "covered")
    dark = _frame(camera, _AVERAGED)
    operator.arrange(agent.name, "ground")
    span = white - dark
    if white.max() > 250:
        raise DeviceFault(agent.name, "the sheet is too bright at the least exposure", "fit a neutral filter")
    if white.max() < 60:
        raise DeviceFault(
            agent.name, "the sheet is too dark", "uncover the lens, or raise the agent's exposure"
        )
    if dark.max() > white.max() / 3:
        raise DeviceFault(agent.name, "the dark frame is not dark", "cover the lens wholly, and try again")
    if (span < span.max(axis=(0, 1)) / 4).any() or span.min() < 10:
        raise DeviceFault(
            agent.name, "part of the white frame is dark", "fill the view with the sheet, unshaded"
        )
    dark_levels, white_levels = (tuple(round(v, 1) for v in f.ravel().tolist()) for f in (dark, white))
    return CameraCalibration(exposure, dark_levels, white_levels, camera.identity or None)


def _exposure(agent: AgentSettings, camera: Camera) -> int:
    """The longest, within the agent's `exposure`, at which the sheet is no brighter than it should be."""
    good, bad = 1, max(round(agent.exposure * 1e4), 1) + 1
    while bad - good > max(1, good // 200):
        trial = max(round(math.sqrt(good * bad)), good + 1)
        camera.expose(trial, exactly=False)
        good, bad = (trial, bad) if _frame(camera, 1).max() <= _WHITE else (good, trial)
    camera.expose(good, exactly=False)
    return camera.exposure  # it may have a range, or steps, of its own


def _frame(camera: Camera, count: int) -> Reading:
    camera.picture()  # a new exposure takes a few frames to show
    mean = np.mean([camera.picture() for _ in range(count)], axis=0)
    return cv2.resize(mean, (FRAME_SIDE, FRAME_SIDE), interpolation=cv2.INTER_AREA)


def _background(agent: AgentSettings, radar: Radar, operator: Operator) -> tuple[tuple[float, float], ...]:
    sweep = agent.sweep
    if (reach := unambiguous_range(sweep)) < LEAST_RANGE:
        problem = (
            f"the sweep tells echoes apart over only {reach * 1e9:.3g} ns, so it cannot find the surface"
        )
        points = math.ceil(LEAST_RANGE * (sweep.stop - sweep.start)) + 1
        raise DeviceFault(agent.name, problem, f"raise sweep.points to {points} or more")
    operator.arrange(agent.name, "sky")
    s21 = np.mean([radar.s21() for _ in range(_AVERAGED)], axis=0)
    operator.arrange(agent.name, "ground")
    trace = np.abs(a_scan(s21, agent.sweep))
    if not trace.max() > 10 * np.median(trace):
        raise DeviceFault(agent.name, "no pulse passes between the antennas", "tighten both antenna cables")
    return tuple((round(value.real, 7), round(value.imag, 7)) for value in s21.tolist())
