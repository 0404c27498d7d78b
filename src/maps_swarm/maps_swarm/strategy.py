"""Finds a strategy or a liar by its name or file, checks its settings, and compiles it.

A strategy is a module with a `step(me, seen, act, settings)` function and, as it needs them, `STATE`,
`Settings`, `constants`, `lie` and a few more. A liar's program is a module of the same form.
docs/guides/own-strategy.md describes both.
"""

import dataclasses
import functools
import inspect
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from types import ModuleType
from typing import Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from maps_core import registry
from maps_core.errors import UserError, suggest
from maps_core.io.settings import plain
from maps_swarm.agents import Controllers
from maps_swarm.compiling import address, compiled
from maps_swarm.records import ACT, SEEN, USUAL_BITS
from maps_swarm.strategy_file import explain_error, load_module, sources
from maps_swarm.trial import FILE_SUFFIX, parse

_FAMILY, _LIARS = "maps_swarm.strategies", "maps_swarm.liars"
_LIARS_EXAMPLE = {"sybil": {"hold": 2}}
MAX_STATE = 100_000  # bytes for each agent
_NoSettings = dataclasses.make_dataclass("_NoSettings", [])  # for a strategy that declares no `Settings`


@dataclass(frozen=True)
class Arena:
    """What every agent knows about the experiment before it starts."""

    width: int
    height: int
    agents: int
    range: int  # of a message, in cells
    together: bool  # whether the swarm starts in a column, and not spread over the floor
    ticks: int  # the time limit T_max, less the latest start
    colours: int = 2  # of the floor
    message_bits: int = USUAL_BITS


class Description(TypedDict):
    """A built-in strategy, as `maps swarm strategies` lists it."""

    name: str
    summary: str  # the first line of its docstring
    settings: dict[str, Any]  # with their defaults


def names() -> list[str]:
    """The names of the built-in strategies."""
    return [name.replace("_", "-") for name in registry.members(_FAMILY)]


def is_file(name: str) -> bool:
    """Whether the name of a strategy or a liar is the path of a user's file."""
    return name.endswith(FILE_SUFFIX)


def describe(name: str) -> Description:
    """A built-in strategy's summary and default settings."""
    module = _built_in(name)
    summary = (module.__doc__ or "").partition("\n")[0]
    return {"name": name, "summary": summary, "settings": plain(getattr(module, "Settings", _NoSettings)())}


class Program:
    """A module's `step` with its settings, compiled and ready to run."""

    def __init__(self, name: str, options: Mapping[str, str], arena: Arena) -> None:
        self.name, self.options, self.arena = name, dict(options), arena
        with self._explaining_errors():
            self.module = load_module(name) if is_file(name) else self._built_in()
            self.state = _state_type(name, getattr(self.module, "STATE", {}))
            self.settings = _pack_settings(name, self.module, options, arena)
        self.step = self.address("step", required=True)

    def _built_in(self) -> ModuleType:
        return _built_in(self.name)

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            if isinstance(error, UserError) or not is_file(self.name):
                raise
            raise UserError(explain_error(self.name, error)) from None

    def address(self, name: str, *, required: bool = False) -> int:
        """Compile one of the module's functions. Returns its address, or 0 if there is none."""
        function = getattr(self.module, name, None)
        if function is None and not required:
            return 0
        if not callable(function) or len(inspect.signature(function).parameters) != 4:
            problem = "takes other arguments" if function else "is missing"
            raise UserError(f"{self.name}: '{name}' {problem}; write 'def {name}(me, seen, act, settings)'")
        with self._explaining_errors():
            return _compile(function, self.state, self.settings.dtype)[0]

    def new_states(self, seeds: NDArray[np.uint64]) -> NDArray[np.uint8]:
        """A row of bytes for each seed. Every field of STATE starts at zero."""
        states = np.zeros(len(seeds), self.state)
        states["random"] = seeds
        return states.view(np.uint8).reshape(len(seeds), -1)

    def content(self) -> bytes:
        """What decides its behaviour besides this package: a user's files, and its settings."""
        return b"".join(sources(self.module).values()) + self.settings.tobytes()


class Strategy(Program):
    """The program of the honest agents."""

    def __init__(self, name: str, options: Mapping[str, str], arena: Arena) -> None:
        super().__init__(name, options, arena)
        self.commits = bool(getattr(self.module, "COMMITS", True))
        self._lie = self.address("lie")
        if arena.colours > 2 and not getattr(self.module, "MANY_COLOURS", False):
            cure = "set MANY_COLOURS = True in it" if is_file(name) else "use --strategy cross-check"
            raise UserError(f"{name}: it knows only black and white; {cure}, or leave 'colours' at 2")

    def __reduce__(self) -> tuple[Any, ...]:
        """Addresses hold only in one process, so unpickling loads the program again."""
        return Strategy, (self.name, self.options, self.arena)

    def addresses(self, liar: "Liar | None") -> dict[str, Any]:
        """The fields of `Controllers` that point to compiled code."""
        liar_step, stronger = (liar.step, liar.stronger) if liar else (0, 0)
        return {"step": self.step, "lie": self._lie, "liar_step": liar_step, "stronger": stronger}

    def new_controllers(self, roles: NDArray[Any], liar: "Liar | None" = None) -> Controllers:
        """New controllers for agents with these roles. `liar` is the liars' own program, if they have one."""
        # The seeds are inverted, so that the program's random stream is not that of the liar's default walk.
        liar_states = liar.new_states(~roles["random"]) if liar else np.zeros((len(roles), 1), np.uint8)
        return Controllers(
            roles=roles,
            states=self.new_states(roles["seed"]),
            settings=self.settings.view(np.uint8).copy(),
            liar_states=liar_states,
            liar_settings=liar.settings.view(np.uint8).copy() if liar else np.zeros(1, np.uint8),
            **self.addresses(liar),
        )

    def check_unchanged(self, controllers: Controllers, liar: "Liar | None" = None) -> None:
        """Refuse a program that wrote to its settings: agents share them, and could communicate that way."""
        for program, used in ((self, controllers.settings), (liar, controllers.liar_settings)):
            if program and used.tobytes() != program.settings.tobytes():
                raise UserError(
                    f"{program.name}: it wrote to the read-only 'settings'; keep the value in STATE"
                )

    def failure(self, error: Exception, liar: "Liar | None" = None) -> UserError:
        """The message for an exception that the strategy, or the liars' program, raised during an episode."""
        suspects = [program.name for program in (self, liar) if program and is_file(program.name)]
        name = " or ".join(suspects) or self.name
        return UserError(f"{name}: {type(error).__name__} while running: {error}; fix the strategy")


class Liar(Program):
    """The program of a liar that has one: `sybil`, `ambush` or a user's file.

    The strategy under test may strengthen a built-in one. Its `LIARS` gives the settings that hurt it most,
    and a function named after the liar runs last on each tick.
    """

    def __init__(self, name: str, options: Mapping[str, str], strategy: Strategy) -> None:
        declared = {} if is_file(name) else getattr(strategy.module, "LIARS", {})
        if not isinstance(declared, Mapping) or not isinstance(worst := declared.get(name, {}), Mapping):
            raise UserError(f"{strategy.name}: LIARS: give each liar's settings, as in {_LIARS_EXAMPLE}")
        super().__init__(
            name, {key: str(value) for key, value in worst.items()} | dict(options), strategy.arena
        )
        self._strategy = strategy
        self.follows: bool | None = getattr(self.module, "FOLLOWS", None)  # None leaves it to `liar_walk`
        is_declared = not is_file(name) and callable(getattr(strategy.module, name, None))
        self.stronger = strategy.address(name) if is_declared else 0

    def _built_in(self) -> ModuleType:
        return registry.member(_LIARS, self.name, "liar_kind")

    def __reduce__(self) -> tuple[Any, ...]:
        return Liar, (self.name, self.options, self._strategy)


def liar_program(kind: str, options: Mapping[str, str], strategy: Strategy) -> Liar | None:
    """The program of this kind of liar, or None for a kind that the engine plays by itself."""
    if is_file(kind) or kind in registry.members(_LIARS):
        return Liar(kind, options, strategy)
    if options:
        raise UserError(f"liar_kind: {kind} has no settings; remove '{next(iter(options))}'")
    return None


def _built_in(name: str) -> ModuleType:
    word = name.lower().replace("_", "-")
    if module := registry.find(_FAMILY, word.replace("-", "_")):
        return module
    raise UserError(f"strategy: '{name}' is neither built in nor a .py file; {suggest(word, names())}")


@functools.cache
def _compile(function: Any, state: np.dtype[Any], settings: np.dtype[Any]) -> tuple[int, Any]:
    """The function's address, and the object that keeps its code in memory."""
    dispatcher = compiled(getattr(function, "py_func", function))
    return address(dispatcher, state, SEEN, ACT, settings), dispatcher


def _record_type(fields: Mapping[str, Any]) -> np.dtype[Any]:
    """A record type. Numba's records cannot hold an array of booleans, so that becomes one of bytes."""
    kinds = {name: np.dtype(kind) for name, kind in fields.items()}
    kinds |= {name: np.dtype(("u1", k.shape)) for name, k in kinds.items() if k.shape and k.base.kind == "b"}
    return np.dtype(list(kinds.items()), align=True)


def _state_type(name: str, fields: Mapping[str, Any]) -> np.dtype[Any]:
    state = _record_type({"random": "u8", **fields})
    if state.hasobject or state.itemsize > MAX_STATE:
        raise UserError(f"{name}: STATE: give only numbers and arrays of them, {MAX_STATE} bytes at most")
    return state


def _pack_settings(name: str, module: ModuleType, options: Mapping[str, str], arena: Arena) -> NDArray[Any]:
    """The `settings` that `step` gets: the arena, `Settings` (a choice as its index) and `constants`."""
    kind: Any = getattr(module, "Settings", _NoSettings)
    if options and kind is _NoSettings:
        raise UserError(f"{name}: it has no settings; remove '{next(iter(options))}'")
    try:
        chosen = parse(kind, options)
    except UserError as error:
        raise UserError(f"{name}: {error}") from None
    values = dataclasses.asdict(arena)
    for field in dataclasses.fields(chosen):
        value, choices = getattr(chosen, field.name), field.metadata.get("choices")
        if field.name in values:
            raise UserError(f"{name}: Settings: '{field.name}' is taken by the arena; rename it")
        if choices:
            values[field.name] = choices.index(value)
        elif isinstance(value, int | float | tuple):  # a path or a text is for `constants` to read
            values[field.name] = np.asarray(value, float if field.type in (float, "float") else None)
    if hasattr(module, "constants"):
        values |= module.constants(chosen, arena)
    arrays = {key: np.asarray(value) for key, value in values.items()}
    record = np.zeros(1, _record_type({key: (array.dtype, array.shape) for key, array in arrays.items()}))
    record[0] = tuple(arrays.values())
    return record
