import sys

import pytest

from maps_core.errors import UserError
from maps_core.share import shipped

STEP = "def step(me, seen, act, settings):\n    "
BELIEF = "STATE = {'belief': (float, 3)}\n" + STEP


@pytest.fixture
def own(tmp_path, staged):
    def play(source, **settings):
        (tmp_path / "mine.py").write_text(source)
        return staged(strategy=str(tmp_path / "mine.py"), limit=1, **settings).play()

    return play


def test_the_example_runs(measured):
    example = str(shipped("sim").parent / "examples/own-strategy/show_of_hands.py")
    assert measured(1, strategy=example, options={"hands": "5"}, suite="paper", ratios=(0.75,))[0] > 0.9


def test_an_edit_takes_effect_at_once(own):
    assert own(STEP + "act.commit = 1").accuracy == 1
    assert own(STEP + "act.commit = -1").accuracy == 0


def test_a_file_beside_it_can_be_imported_and_an_edit_to_that_takes_effect_at_once(own, tmp_path):
    for colour, accuracy in (("+1", 1), ("-1", 0)):
        (tmp_path / "mylib.py").write_text(f"COLOUR = {colour}")
        assert own("import mylib\n" + STEP + "act.commit = mylib.COLOUR").accuracy == accuracy
    assert "mylib" not in sys.modules and str(tmp_path) not in sys.path


def test_settings_can_hold_arrays(own):
    source = "def constants(settings, arena):\n    return {'weights': [[0.5, -2.0]] * arena.agents}\n"
    assert own(source + STEP + "act.commit = -1 if settings.weights[2, 1] > 0 else 1").accuracy == 1


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("x = 1", "'step' is missing"),
        (STEP + "act.move = = 1", r"mine.py:2: does not compile: invalid syntax"),
        ("import absent_module", r"mine.py:1: does not compile: No module named 'absent_module'"),
        (STEP + "act.move = 1\n    act.commit = seen.truth", r"mine.py:3: does not compile: .*truth"),
        ("def other(): return 1\n" + STEP + "act.move = other()", r"mine.py:3: .*put @helper above"),
        ("def step(me):\n    pass", r"def step\(me, seen, act, settings\)"),
        ("STATE = {'log': list}\n" + STEP + "pass", "STATE: give only numbers"),
        (STEP + "act.value = seen.values[99 + seen.tick]", "IndexError while running"),
        (STEP + "settings.width = 0", "read-only"),
        (BELIEF + "me.belief = 0.9 * me.belief", r"mine.py:3: 'belief' is an array; .* \.belief\[:\] ="),
        (BELIEF + "act.value = me.belief", r"mine.py:3: 'value' holds one number, but is given an array"),
        (BELIEF + "me.belief[0] = me.belief", r"mine.py:3: does not compile: .*setitem"),
        (
            "from maps_swarm.kit import helper\n@helper\ndef send(me, act): act.value = me.belief\n"
            + BELIEF
            + "send(me, act)",
            r"mine.py:3: 'value' holds one number",
        ),
    ],
)
def test_a_mistake_in_the_file_gets_one_line(own, source, cause):
    with pytest.raises(UserError, match=cause) as caught:
        own(source)
    assert "\n" not in str(caught.value)
    assert len(str(caught.value)) < 400
