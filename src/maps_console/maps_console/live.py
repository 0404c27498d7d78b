"""The surveys that are running: the latest that is known of each, and whether that is still current."""

import asyncio
import contextlib
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Mapping
from enum import StrEnum, auto
from subprocess import Popen
from typing import IO

from maps_console.backend import Backend, SurveyConnection
from maps_console.folder import RunsFolder
from maps_core.errors import Fault, UserError
from maps_core.io.files import dated_folder
from maps_core.runtime.failures import EXPECTED, explain_error
from maps_core.runtime.progress import SurveyProgress
from maps_core.runtime.supervisor import OperatorCommand
from maps_core.runtime.updates import AgentReport, Cells, Detections, Head, Reply, Setup, Update
from maps_runs.run import Run

MOVING = (OperatorCommand.START, OperatorCommand.RESUME)
SILENCE = 1.0  # s without a progress message, of which there are five a second, before a survey is lost
_SEARCH_PERIOD = 0.25  # s
_RETRY_DELAYS = (0.25, 1, 2, 5, 15)  # s before a link that has ended is made again, by how many have in a row
_REPLY_TIME = 5.0  # s


class Contact(StrEnum):
    JOINING = auto()
    LIVE = auto()
    LOST = auto()
    ENDED = auto()  # the survey itself has said so


class LiveSurvey:
    """One survey, from when it is found until the operator dismisses it."""

    def __init__(self, run_id: str, name: str | None, run: Run | None) -> None:
        """`name` and `run` are None if it records outside the console's folder."""
        self.id, self.name, self.run = run_id, name, run
        self.running = True  # its processes exist
        self.problem = ""  # why there is no link to it
        self.setup: Setup | None = None
        self.progress: SurveyProgress | None = None
        self.cells: Cells | None = None
        self.detections = Detections(())
        self.head: Head | None = None
        self.agents: dict[str, AgentReport] = {}
        self.connection: SurveyConnection | None = None
        self.retry_at, self._failures = 0.0, 0
        self._heard = 0.0
        self._asked: defaultdict[OperatorCommand, list[asyncio.Future[Reply]]] = defaultdict(list)

    @property
    def contact(self) -> Contact:
        if self.progress and self.progress.phase.ended:
            return Contact.ENDED
        if self.running and not self.progress and not self.problem:
            return Contact.JOINING
        fresh = self.running and self.connection and time.monotonic() - self._heard < SILENCE
        return Contact.LIVE if fresh else Contact.LOST

    def take(self, update: Update) -> None:
        match update:
            case Setup():
                self.setup, self.agents, self.head = update, {}, None
            case SurveyProgress():
                self.progress, self._heard = update, time.monotonic()
                self.problem, self._failures = "", 0
            case Cells():
                self.cells = update
            case Detections():
                self.detections = update
            case Head():
                self.head = update
            case AgentReport():
                self.agents[update.opinion.agent] = update
            case Reply():
                for answer in self._asked.pop(update.command, ()):
                    if not answer.done():
                        answer.set_result(update)

    async def command(self, command: OperatorCommand) -> str:
        """Send an operator's command, and return the survey's reply. A lost survey is never set moving."""
        if command in MOVING and self.contact is not Contact.LIVE:
            raise Fault("the console is not in contact with the survey")
        if not self.connection:
            raise Fault("the console has no link to the survey")
        answer: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._asked[command].append(answer)
        try:
            self.connection.send(command)
            reply = await asyncio.wait_for(answer, _REPLY_TIME)
        except OSError:  # which a time-out is too
            raise Fault("the survey does not answer") from None
        if not reply.success:
            raise Fault(reply.message)
        return reply.message

    def link_failed(self, problem: str) -> None:
        self.disconnect()
        self.problem, self._failures = problem, min(self._failures + 1, len(_RETRY_DELAYS))
        self.retry_at = time.monotonic() + _RETRY_DELAYS[self._failures - 1]

    def disconnect(self) -> None:
        connection, self.connection = self.connection, None
        if connection:
            connection.close()


class Surveys:
    """Finds the surveys on this machine, and joins those that record into the folder. Others are offered."""

    def __init__(self, backend: Backend, folder: RunsFolder) -> None:
        self.joined: dict[str, LiveSurvey] = {}
        self.elsewhere: set[str] = set()
        self.demo_problem = ""
        self._backend, self._folder = backend, folder
        self._demo: tuple[Popen[bytes], IO[bytes]] | None = None
        self._addresses: Mapping[str, object] = {}
        self._news = asyncio.Event()
        self.version = 0  # rises with each piece of news

    @property
    def demo_running(self) -> bool:
        return self._demo is not None

    async def news(self, version: int, timeout: float) -> None:
        """Wait until there is something newer than `version`, or for `timeout` seconds."""
        if version == self.version:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), timeout)

    async def follow(self) -> None:
        """Keep the list up to date, until cancelled."""
        try:
            while True:
                await self._search()
                self._check_demo()
                await asyncio.sleep(_SEARCH_PERIOD)
        finally:
            for survey in self.joined.values():
                survey.disconnect()

    def named(self, run_id: str) -> LiveSurvey:
        if run_id not in self.joined:
            raise Fault("the console has not joined that survey")
        return self.joined[run_id]

    def join(self, run_id: str) -> None:
        """Join a survey that records outside the folder. Nothing is read from its files."""
        if run_id not in self.elsewhere:
            raise UserError("that survey is no longer running")
        self.elsewhere.remove(run_id)
        self._add(LiveSurvey(run_id, None, None))

    def dismiss(self, run_id: str) -> None:
        if run_id in self.joined and not self.joined[run_id].running:
            del self.joined[run_id]

    def start_demo(self) -> None:
        if self._demo is None:
            log = tempfile.TemporaryFile(dir=self._folder.root)  # noqa: SIM115 (`_check_demo` closes it)
            self._demo = self._backend.start_demo(dated_folder("demo", self._folder.root), log), log
            self.demo_problem = ""

    async def _search(self) -> None:
        addresses = self._backend.running_surveys()
        moved = {key for key, address in addresses.items() if self._addresses.get(key, address) != address}
        running, self._addresses = addresses.keys() - moved, addresses  # one that was resumed is joined anew
        self.elsewhere &= running
        for survey in self.joined.values():
            if survey.running and survey.id not in running:
                survey.running = False
                survey.disconnect()
            elif survey.running and not survey.connection and time.monotonic() > survey.retry_at:
                self._connect(survey)
        for run_id in running - self.elsewhere - {each.id for each in self.joined.values() if each.running}:
            name, run = await asyncio.to_thread(self._find, run_id)
            if run or run_id in self.joined:
                self._add(LiveSurvey(run_id, name, run))
            else:
                self.elsewhere.add(run_id)

    def _find(self, run_id: str) -> tuple[str | None, Run | None]:
        with contextlib.suppress(UserError, OSError):
            if name := self._folder.name_of(run_id):
                return name, self._folder.run(name)
        return None, None

    def _add(self, survey: LiveSurvey) -> None:
        """A survey that ended in good order makes way. One that was lost stays until it is dismissed."""
        kept = {key: old for key, old in self.joined.items() if old.running or old.contact is Contact.LOST}
        self.joined = kept | {survey.id: survey}
        self._connect(survey)

    def _connect(self, survey: LiveSurvey) -> None:
        try:
            connection = self._backend.connect(survey.id, survey.run.rig if survey.run else None)
        except EXPECTED as error:
            survey.link_failed(explain_error(error))
            return
        survey.connection, loop = connection, asyncio.get_running_loop()

        def relay() -> None:
            with contextlib.suppress(RuntimeError):  # the loop has closed
                while update := connection.receive():
                    loop.call_soon_threadsafe(self._take, survey, update)
                loop.call_soon_threadsafe(self._take, survey, None)

        threading.Thread(target=relay, daemon=True).start()

    def _take(self, survey: LiveSurvey, update: Update | None) -> None:
        """New cells and a new phase are news. Readings and the head's place wait for the next message."""
        before = survey.progress and survey.progress.phase
        if update:
            survey.take(update)
        elif survey.running:
            survey.link_failed("the console's link to the survey has ended, and is being made again")
        if isinstance(update, Cells) or (survey.progress and survey.progress.phase) != before:
            self.version += 1
            self._news.set()
            self._news = asyncio.Event()

    def _check_demo(self) -> None:
        if self._demo and (status := self._demo[0].poll()) is not None:
            with self._demo[1] as log:
                log.seek(0)
                lines = log.read().decode(errors="replace").splitlines() or ["it was killed"]
            self._demo, self.demo_problem = None, lines[-1].removeprefix("maps: ") if status else ""
