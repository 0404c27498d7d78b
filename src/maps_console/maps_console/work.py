"""The jobs that need heavy libraries. Those load in the job's own process, and never in the server's."""

from pathlib import Path

import numpy as np

from maps_console.payloads import packed
from maps_core.aliases import JsonObject
from maps_runs.run import Run


def update_model(run: Run, start: Path | None, out: Path, with_known: bool) -> JsonObject:
    from maps_lab.feedback.batch import learn_all, verdicts_of

    lessons = learn_all(run, start, verdicts_of(run, with_known=with_known), out)
    return {
        "model": out.stem if any(not lesson.problem for lesson in lessons) else None,
        "path": str(out),
        "lessons": [vars(lesson) | {"verdict": vars(lesson.verdict)} for lesson in lessons],
    }


def swarm_choices() -> JsonObject:
    from maps_lab.swarm.playback import choices

    offered = choices()
    strategies = [{"name": each["name"], "summary": each["summary"]} for each in offered.strategies]
    return vars(offered) | {"strategies": strategies}


def swarm_episode(strategy: str, liars: float, liar_kind: str, scenario: str, seed: int) -> JsonObject:
    from maps_lab.swarm.playback import play

    played = play(strategy, liars, liar_kind, scenario, seed)
    return {
        "shape": played.white.shape,
        "floor": packed(played.white.astype(np.uint8)),
        "answer": "white" if played.white_wins else "black",
        "statuses": played.statuses,
        "ticks": [frame.tick for frame in played.frames],
        "agents": packed(np.array([frame.agents for frame in played.frames], "<u2")),
        "accuracy": played.outcome.accuracy,
        "minutes": played.outcome.minutes,
    }
