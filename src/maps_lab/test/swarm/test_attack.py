from dataclasses import replace

import pytest

from maps_core.errors import UserError
from maps_lab.swarm.attack import search
from maps_lab.workers import Workers
from maps_swarm.trial import Trial

TRIAL = Trial("survey", layouts=("scattered",), ratios=(0.6,), limit=30, liars=0.2, liar_kind="sybil")


def test_the_search_finds_that_survey_falls_to_ids_kept_for_a_few_ticks():
    found = search(replace(TRIAL, liar_options={"pause": "0"}), 2, 1, 0, Workers(1))
    assert found.options["pause"] == "0"
    assert 2 <= int(found.options["hold"]) <= 8
    assert found.attacked.measures["accuracy"].mean < 0.95 < found.silent.measures["accuracy"].mean
    assert f"hold={found.options['hold']}" in found.text()
    assert found.data()["silent"]["episodes"] == 6


@pytest.mark.parametrize(
    ("changes", "cause"), [({"liar_kind": "mimic"}, "no settings to search"), ({"liars": 0}, "is none")]
)
def test_a_search_with_nothing_to_vary_is_refused(changes, cause):
    with pytest.raises(UserError, match=cause):
        search(replace(TRIAL, **changes), 2, 1, 0, Workers(1))


@pytest.mark.parametrize("listed", ["[1, 2]", "{'hold': 2}", "{'hold': '12'}"])
def test_values_to_search_that_are_not_lists_are_refused(tmp_path, listed):
    (liar := tmp_path / "mine.py").write_text(f"SEARCH = {listed}\ndef step(me, seen, act, settings): pass")
    with pytest.raises(UserError, match=r"mine\.py: SEARCH: list each"):
        search(replace(TRIAL, liar_kind=str(liar)), 2, 1, 0, Workers(1))
