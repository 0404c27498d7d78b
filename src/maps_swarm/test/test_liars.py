import numpy as np
import pytest

from maps_core.errors import UserError
from maps_swarm.agents import decide
from maps_swarm.records import AGENT, BLACK, HONEST, LIAR_VIEW, WAIT, WHITE
from maps_swarm.trial import LIAR_KINDS
from maps_swarm.world import observe, resolve

ONE_LIAR = {"agents": 3, "liars": 0.34, "liar_placement": "grouped", "width": 40, "height": 10}


def test_grouped_liars_start_together_and_mixed_ones_do_not(staged):
    def liars(placement):
        episode = staged(height=100, agents=100, liars=0.3, liar_placement=placement)
        return episode.places()[1][episode.roles["liar"] != HONEST]

    assert liars("grouped").tolist() == list(range(70, 100))
    assert len(liars("mixed")) == 30
    assert np.ptp(liars("mixed")) > 60


def test_no_honest_role_holds_the_truth(staged):
    white, black = (staged(floor=np.full((10, 40), c, np.int8), **ONE_LIAR) for c in (WHITE, BLACK))
    assert (white.roles[:2] == black.roles[:2]).all()
    assert white.minds.settings.tobytes() == black.minds.settings.tobytes()


@pytest.mark.parametrize(("kind", "ids"), [("contrarian", 1), ("forger", 10)])
def test_a_liar_argues_the_wrong_colour_and_a_forger_never_repeats_an_id(staged, kind, ids):
    episode, senders = staged(liar_kind=kind, **ONE_LIAR), set()
    for _ in range(10):
        episode.advance(1)
        act = episode.world.acts[2]
        assert (act["broadcast"], act["value"]) == (True, BLACK)
        senders.add(int(act["sender"]))
    assert len(senders) == ids


def test_a_mimic_runs_the_honest_strategy_on_inverted_readings(staged):
    episode = staged(liar_kind="mimic", **ONE_LIAR)
    episode.advance(10)
    assert episode.world.acts["opinion"].tolist() == [WHITE, WHITE, BLACK]
    assert not episode.world.acts["broadcast"].any()  # it is warming up, as the others are


def test_nobody_beside_a_jammer_hears_anything(staged):
    episode = staged(liar_kind="jammer", **ONE_LIAR)
    episode.world.acts["broadcast"] = True
    observe(episode.world)
    assert episode.world.seen["heard"][:2].tolist() == [1, 0]


def test_a_blocker_gets_in_front_of_an_agent_and_stays_there(staged):
    episode = staged(agents=2, liars=0.5, liar_kind="blocker", liar_placement="grouped")
    world = episode.world
    for _ in range(10):
        observe(world)
        decide(episode.minds, world.seen, world.acts)
        world.acts["move"][0] = WAIT
        resolve(world)
    assert np.transpose(episode.places()).tolist() == [[0, 0], [1, 0]]
    assert (world.seen["ahead"][0], world.seen["chase"][0], world.acts["move"][1]) == (AGENT, 0, WAIT)


@pytest.mark.parametrize(("walk", "share"), [("paper", 0), ("honest", 1)])
def test_liars_with_the_honest_walk_come_to_the_meeting(staged, walk, share):
    episode = staged(150, 150, strategy="survey", agents=100, start="random", liars=0.3, liar_walk=walk)
    episode.advance(int(episode.strategy.settings["opens"][0, 0]))
    x, y = (axis[episode.roles["liar"] != HONEST] for axis in episode.places())
    assert np.mean(np.hypot(x - 75, y - 75) < 35) == pytest.approx(share, abs=0.25)


@pytest.mark.parametrize("kind", LIAR_KINDS)
def test_an_honest_agent_is_told_nothing_that_a_liar_is(staged, kind):
    episode = staged(liar_kind=kind, **ONE_LIAR)
    episode.advance(20)
    assert not any(episode.world.seen[name][:2].any() for name, _ in LIAR_VIEW)
    assert episode.world.seen["wrong"][2] == BLACK


def test_a_sybil_keeps_each_id_for_its_time_and_pauses_between_them(staged):
    options = {"hold": "3", "pause": "1", "loudness": "0.5"}
    episode, sent = staged(liar_kind="sybil", liar_options=options, **ONE_LIAR), []
    for _ in range(12):
        episode.advance(1)
        if (act := episode.world.acts[2])["broadcast"]:
            sent.append(int(act["sender"]))
            assert act["value"] == -0.5
    assert np.unique(sent, return_counts=True)[1].tolist() == [3, 3, 3]


@pytest.mark.parametrize("walk", ["paper", "honest"])
def test_sybil_and_ambush_keep_their_own_walk(staged, walk):
    follows = [
        staged(liar_kind=kind, liar_walk=walk, **ONE_LIAR).roles["follows"][2] for kind in ("sybil", "ambush")
    ]
    assert follows == [True, False]


def test_ambushers_reach_their_ring_even_in_the_rough_world(staged):
    options = {"place": "ring", "radius": "0.5", "pace": "0"}
    episode = staged(
        81,
        81,
        agents=20,
        start="random",
        slip=0.1,
        veer=0.02,
        liars=0.5,
        liar_kind="ambush",
        liar_options=options,
        options={"threshold": "0"},
    )
    episode.advance(500)
    x, y = (axis[episode.roles["liar"] != HONEST] for axis in episode.places())
    assert (np.maximum(abs(x - 40), abs(y - 40)) == 20).all()


def test_a_stalker_is_heard_far_more_than_a_contrarian(staged):
    def heard(**liar):
        episode = staged(
            80, 80, agents=2, liars=0.5, liar_placement="grouped", strategy="silent-walker", **liar
        )
        return sum(episode.advance(1) or int(episode.world.seen["heard"][0]) for _ in range(1000))

    assert heard(liar_kind="ambush", liar_options={"place": "stalk", "hold": "0"}) > 10 * heard() + 50


@pytest.mark.parametrize(("kind", "most"), [("sybil", 0.95), ("ambush", 0.2)])
def test_forged_ids_defeat_survey(measured, kind, most):
    assert (
        measured(1, strategy="survey", liars=0.2, liar_kind=kind, layouts=("blobs",), ratios=(0.6,))[0] < most
    )


def test_a_users_liar_has_its_own_memory_walk_message_and_id(staged, tmp_path):
    (tmp_path / "mine.py").write_text(
        "STATE = {'count': int}\n"
        "def step(me, seen, act, settings):\n"
        "    me.count += 1\n"
        "    act.move, act.value, act.sender = seen.x < 4, 0.25 * seen.wrong, me.count\n"
        "    act.tag = seen.values[seen.tick]\n"
    )
    episode = staged(liar_kind=str(tmp_path / "mine.py"), **ONE_LIAR)
    episode.advance(10)
    act = episode.world.acts[2]
    assert (episode.places()[0].tolist(), act["value"], act["sender"]) == ([10, 10, 4], -0.25, 10)
    with pytest.raises(UserError, match=r"mine\.py: IndexError while running"):
        episode.advance(20)


def test_a_strategy_can_declare_a_stronger_form_of_a_liar(staged, tmp_path):
    (tmp_path / "mine.py").write_text(
        "LIARS = {'sybil': {'loudness': 0.5, 'hold': 9}}\n"
        "def step(me, seen, act, settings): pass\n"
        "def sybil(me, seen, act, settings): act.tag = 7\n"
    )
    episode = staged(
        strategy=str(tmp_path / "mine.py"), liar_kind="sybil", liar_options={"hold": "4"}, **ONE_LIAR
    )
    episode.advance(1)
    assert episode.liar.options == {"loudness": "0.5", "hold": "4"}
    assert (episode.world.acts["value"][2], episode.world.acts["tag"].tolist()) == (-0.5, [0, 0, 7])


@pytest.mark.parametrize("declared", ["0.2", "{'sybil': 2}"])
def test_a_strategys_liars_in_another_form_are_refused(staged, tmp_path, declared):
    (mine := tmp_path / "mine.py").write_text(f"LIARS = {declared}\ndef step(me, seen, act, settings): pass")
    with pytest.raises(UserError, match=r"mine\.py: LIARS: give each liar's settings"):
        staged(strategy=str(mine), liar_kind="sybil", **ONE_LIAR)
