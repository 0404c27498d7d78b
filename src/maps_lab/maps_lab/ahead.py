"""Lets one simulation or replay use several cores, by judging some agents' looks ahead in other processes.

An agent's opinion depends only on its own looks, and on whether it is suspected of a fault. So a helper
process predicts the looks by running the same survey with no outcomes, in which nobody is suspected and
nothing is repeated. If a prediction fails, its agents catch up in the survey's own process and go on there.
The results are therefore those of one core.
"""

import itertools
import logging
import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from maps_core.agent import Agent
from maps_core.devices import Sensor
from maps_core.looks import Capture, Look, Opinion
from maps_core.model import Model
from maps_core.model.file import load_model
from maps_core.survey import survey_with
from maps_lab.readings import Readings, readings_for
from maps_runs.run import Run, open_run

FEWEST_CELLS = 500  # on a smaller plot, a helper would take longer to start than it saves
PIPE_BYTES = 2**20  # lets a helper get many rows ahead, since focusing comes in bursts
# Roughly the time that a look costs, in units of what one camera's agent takes.
_SURVEY_COST, _FOCUSING_COST = 3.0, 5.5


class _Judged(NamedTuple):
    """What a helper sends for one look."""

    look: Look
    captures: Mapping[str, Capture]  # empty in a replay, which has them already
    opinions: Mapping[str, Opinion]


@contextmanager
def agents_on_cores(
    run: Run,
    source: Run | None,
    model: Model | None,
    readings: Readings,
    cores: int,
    check: Callable[[], None],
) -> Iterator[list[Agent]]:
    """The run's agents, in the rig's order. `check` is called between looks while any catch up."""
    agents = {name: Agent(name, run.rig, model, run.settings.seed) for name in run.rig.names}
    predictable = source or run.settings.plan == "raster"
    with ExitStack() as stack:
        if model and predictable and run.rig.plot.cells >= FEWEST_CELLS:
            for names in share_out(run.rig.names, model, cores):
                backlog = _judge(run, model, readings, [agents[name] for name in names])
                helper = _Helper(run, source, names, backlog, check)
                stack.callback(helper.stop)
                agents |= {name: _HelpedAgent(agents[name], helper, run, model) for name in names}
        yield list(agents.values())


def share_out(names: Sequence[str], model: Model, cores: int) -> list[list[str]]:
    """The agents of each helper, so that the cores have similar work. The survey's own keeps the rest."""
    loads = [_SURVEY_COST] + [0.0] * (cores - 1)
    groups: list[list[str]] = [[] for _ in loads]
    for name in sorted(names, key=model.focuses, reverse=True):
        idlest = loads.index(min(loads))
        groups[idlest].append(name)
        loads[idlest] += _FOCUSING_COST if model.focuses(name) else 1
    return [group for group in groups[1:] if group]


def _judge(run: Run, model: Model, readings: Readings, agents: Sequence[Agent]) -> Iterator[_Judged]:
    for look, captures in readings(survey_with(run.rig, model), agents):
        present = (agent for agent in agents if agent.name in captures)
        yield _Judged(
            look, captures, {each.name: each.classify(look, captures[each.name]) for each in present}
        )


class _Helper:
    """A process that runs `_judge` for some agents. `backlog` does the same here, if it is ever needed."""

    def __init__(
        self,
        run: Run,
        source: Run | None,
        names: Sequence[str],
        backlog: Iterator[_Judged],
        check: Callable[[], None],
    ) -> None:
        self._names, self._backlog, self._check = names, backlog, check
        self._latest: _Judged | None = None
        self._used = 0  # looks
        # Not multiprocessing, which would run a user's script again. With -P it imports only from where this
        # process does, and in its own session it is spared Ctrl-C. If this process dies, its pipe breaks.
        command = [
            sys.executable,
            "-P",
            "-m",
            __name__,
            str(run.folder),
            str(source.folder if source else ""),
        ]
        self._process = subprocess.Popen(
            [*command, *names],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,
            pipesize=PIPE_BYTES,
        )

    def judged(self, look: Look) -> _Judged | None:
        """The helper's work on this look, or None once its agents have to judge for themselves."""
        while self._process.returncode is None:
            if self._latest and self._latest.look.sample == look.sample:
                suspects = tuple(name for name in look.suspects if name in self._names)
                if self._latest.look == replace(look, suspects=suspects):
                    return self._latest
                self._take_over()
            else:
                self._receive()
        return None

    def stop(self) -> None:
        with self._process:
            self._process.kill()

    def _receive(self) -> None:
        assert self._process.stdout
        self._used += self._latest is not None
        try:
            self._latest = _Judged(*pickle.load(self._process.stdout))
        except (EOFError, pickle.UnpicklingError):
            self._process.stdout.close()
            if self._process.wait():  # otherwise the plan has ended, and stops are now being repeated
                words = "the process that judged for %s failed, so that work is done again here"
                logging.getLogger(__name__).warning(words, ", ".join(self._names))
            self._take_over()

    def _take_over(self) -> None:
        self.stop()
        for _ in itertools.islice(self._backlog, self._used):
            self._check()


class _HelpedAgent(Agent):
    """An agent whose captures and opinions come from a helper, and after that from `local`."""

    def __init__(self, local: Agent, helper: _Helper, run: Run, model: Model) -> None:
        super().__init__(local.name, run.rig, model, run.settings.seed)
        self._local, self._helper = local, helper

    def capture(self, look: Look, sensor: Sensor) -> Capture:
        if judged := self._helper.judged(look):
            return replace(judged.captures[self.name], stamp=time.time_ns())
        return self._local.capture(look, sensor)

    def classify(self, look: Look, capture: Capture) -> Opinion:
        judged = self._helper.judged(look)
        return judged.opinions[self.name] if judged else self._local.classify(look, capture)


def _serve(folder: str, source_folder: str, *names: str) -> None:
    with os.fdopen(os.dup(sys.stdout.fileno()), "wb") as pipe:
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # a user's simulated sensor may print
        run, source = open_run(Path(folder)), open_run(Path(source_folder)) if source_folder else None
        assert run.model_path
        model = load_model(run.model_path)
        agents = [Agent(name, run.rig, model, run.settings.seed) for name in names]
        for look, captures, opinions in _judge(run, model, readings_for(run, source), agents):
            pickle.dump((look, {} if source else captures, opinions), pipe)


if __name__ == "__main__":
    _serve(*sys.argv[1:])
