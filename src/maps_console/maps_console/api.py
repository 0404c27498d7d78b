"""The requests that the page can make. Each is a method of `Api`, listed in `REQUESTS`.

Files are read in threads and long work is done in processes, so the event loop is always free for Stop.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

from maps_console import digging, readings, work
from maps_console.arguments import Arguments
from maps_console.backend import Backend
from maps_console.downloads import Download, model_download, run_download
from maps_console.folder import RunsFolder, Stamp, facts, stamp
from maps_console.jobs import Jobs
from maps_console.live import MOVING, Surveys
from maps_console.run_view import SOURCES, RunView, anomaly_layer
from maps_core.aliases import JsonObject
from maps_core.errors import UserError
from maps_core.runtime.supervisor import OperatorCommand
from maps_runs.dig_log import Finding, record_dig
from maps_runs.first_look import FirstLook
from maps_runs.look_index import LookIndex
from maps_runs.results import recall_index
from maps_runs.run import Run, open_run
from maps_runs.truth_edits import restore_truth, save_truth

_MAX_DELAY = 3.0  # s from the state that an operator saw, to a command that moves the gantry
_OPEN_RUNS = 3  # that are kept in memory


class Api:
    def __init__(self, folder: RunsFolder, backend: Backend) -> None:
        self.surveys, self.jobs = Surveys(backend, folder), Jobs()
        self._folder, self._backend = folder, backend
        self._views = lru_cache(_OPEN_RUNS)(_view_of)
        self._writing = asyncio.Lock()
        self._swarm_choices: JsonObject | None = None

    async def about(self, _: Arguments) -> JsonObject:
        return {"folder": str(self._folder.root)}

    async def command(self, given: Arguments) -> JsonObject:
        """`clock` is from the page's latest state, since a poor network can deliver a request very late."""
        survey, command = self.surveys.named(given.text("survey")), given.choice("command", OperatorCommand)
        if command in MOVING and not 0 <= time.monotonic() - given.number("clock") < _MAX_DELAY:
            raise UserError("the request took too long to arrive, so nothing was moved; try again")
        return {"message": await survey.command(command)}

    async def join(self, given: Arguments) -> JsonObject:
        self.surveys.join(given.text("survey"))
        return {}

    async def dismiss(self, given: Arguments) -> JsonObject:
        self.surveys.dismiss(given.text("survey"))
        return {}

    async def demo(self, _: Arguments) -> JsonObject:
        self.surveys.start_demo()
        return {}

    async def runs(self, _: Arguments) -> JsonObject:
        return {"folder": str(self._folder.root), "runs": await asyncio.to_thread(self._folder.listing)}

    async def run(self, given: Arguments) -> JsonObject:
        """A run whose results cannot be read has a `problem` in their place."""
        run = await self._run(given)
        known = facts(given.text("run"), run)
        try:
            view = await self._view(given)
        except UserError as error:
            return known | {"problem": str(error)}
        return known | await asyncio.to_thread(lambda: view.overview() | {"place": _place(run)})

    async def cell(self, given: Arguments) -> JsonObject:
        return (await self._view(given)).cell(given.whole("row"), given.whole("column"))

    async def evidence(self, given: Arguments) -> JsonObject:
        view = await self._view(given)
        cell, index = view.cell(given.whole("row"), given.whole("column")), await self._index(view)
        if not index.looked.any():
            raise UserError("the run's bag holds no look")
        return await asyncio.to_thread(view.evidence, index, cell)

    async def opinions(self, given: Arguments) -> JsonObject:
        return await asyncio.to_thread((await self._view(given)).opinion_layer, given.text("agent"))

    async def anomalies(self, given: Arguments) -> JsonObject:
        return anomaly_layer(await self._index(await self._view(given)))

    async def readings(self, given: Arguments) -> JsonObject:
        return await asyncio.to_thread(
            readings.reading_layer, await self._first_look(given), given.text("agent")
        )

    async def radargram(self, given: Arguments) -> JsonObject:
        first_look, agent, line = await self._first_look(given), given.text("agent"), given.whole("line")
        how = {name: given.flag(name) for name in ("along_y", "processed")}
        return await asyncio.to_thread(readings.radargram, first_look, agent, line, **how)

    async def threshold(self, given: Arguments) -> JsonObject:
        view, threshold = await self._view(given), given.number("threshold", 0, 1)
        return await asyncio.to_thread(view.preview, await self._index(view), threshold)

    async def download(self, given: Arguments) -> Download:
        if given.given("model"):
            return await asyncio.to_thread(model_download, self._folder.model_path(given.text("model")))
        return await asyncio.to_thread(run_download, await self._run(given), given)

    async def records(self, given: Arguments) -> JsonObject:
        run = await self._run(given)
        return await asyncio.to_thread(lambda: digging.records(run) | {"models": self._folder.models()})

    async def dig(self, given: Arguments) -> JsonObject:
        entry = given.number("x"), given.number("y"), given.choice("found", Finding), given.text("note")
        return await self._write(given, lambda run: record_dig(run, *entry))

    async def truth(self, given: Arguments) -> JsonObject:
        mines = list(map(digging.mine_of, given.parts("mines")))
        return await self._write(given, lambda run: save_truth(run, mines, given.text("version")))

    async def restore(self, given: Arguments) -> JsonObject:
        number = given.whole("number")
        return await self._write(given, lambda run: restore_truth(run, number, given.text("version")))

    async def model(self, given: Arguments) -> JsonObject:
        run, out = await self._run(given), self._folder.model_path(given.text("name"))
        start = self._folder.model_path(given.text("start")) if given.given("start") else None
        settings = start, out, given.flag("with_known")
        return await self.jobs.result(("model", run.folder, settings), work.update_model, run, *settings)

    async def results(self, given: Arguments) -> JsonObject:
        folder = (await self._run(given)).folder
        await self.jobs.result(("results", folder), self._backend.write_results, folder)
        return {}

    async def swarm(self, _: Arguments) -> JsonObject:
        self._swarm_choices = self._swarm_choices or await self.jobs.result("swarm", work.swarm_choices)
        return self._swarm_choices

    async def episode(self, given: Arguments) -> JsonObject:
        liars = given.number("liars", 0, 1), given.text("liar_kind")
        settings = given.text("strategy"), *liars, given.text("scenario"), given.whole("seed")
        return await self.jobs.result(("episode", settings), work.swarm_episode, *settings)

    async def _run(self, given: Arguments) -> Run:
        return await asyncio.to_thread(self._folder.run, given.text("run"))

    async def _view(self, given: Arguments) -> RunView:
        folder = (await self._run(given)).folder
        return await asyncio.to_thread(lambda: self._views(folder, stamp(folder, *SOURCES)))

    async def _index(self, view: RunView) -> LookIndex:
        view.index = view.index or await self.jobs.result(("index", view), recall_index, view.run)
        return view.index

    async def _first_look(self, given: Arguments) -> FirstLook:
        view = await self._view(given)
        if not view.first_look:
            view.first_look = await self.jobs.result(("readings", view), readings.read_first_look, view.run)
        return view.first_look

    async def _write(self, given: Arguments, change: Callable[[Run], None]) -> JsonObject:
        """One change at a time, since each reads the file that it replaces. Returns the records after it."""
        async with self._writing:
            await asyncio.to_thread(change, await self._run(given))
            return await self.records(given)


def _view_of(folder: Path, _: Stamp) -> RunView:
    return RunView(open_run(folder))


def _place(run: Run) -> JsonObject:
    try:
        return {"known": run.place.on_earth is not None, "site": run.place.site, "problem": ""}
    except UserError as error:
        return {"known": False, "site": None, "problem": str(error)}


Request: TypeAlias = Callable[[Api, Arguments], Awaitable[JsonObject | Download]]

# A GET changes no file and moves nothing.
_GETS: list[Request] = [
    *(Api.about, Api.runs, Api.run, Api.cell, Api.evidence, Api.opinions, Api.anomalies, Api.readings),
    *(Api.radargram, Api.threshold, Api.download, Api.records, Api.swarm, Api.episode),
]
_POSTS: list[Request] = [
    *(Api.command, Api.join, Api.dismiss, Api.demo),
    *(Api.dig, Api.truth, Api.restore, Api.model, Api.results),
]
REQUESTS = {"GET": {each.__name__: each for each in _GETS}, "POST": {each.__name__: each for each in _POSTS}}
