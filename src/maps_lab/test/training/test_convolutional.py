"""The convolutional learner: its training, its stored form, and its place in the blend."""

import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest

from maps_core.agent import Agent
from maps_core.errors import UserError
from maps_core.io.json_reader import JsonReader
from maps_core.learners import convolutional as form
from maps_core.learners import softmax
from maps_core.looks import MINE, Capture, Look
from maps_core.model.compatibility import check_rig
from maps_core.model.file import model_text, parse_model
from maps_core.patches import CROSS_COLUMNS, CROSSES, PICTURE, SECTION, Patch
from maps_core.rig import load_rig
from maps_core.scoring.truth import Mine
from maps_core.share import shipped
from maps_lab.datasets.inputs import read_inputs
from maps_lab.datasets.samples import Features, Recording, Samples, join
from maps_lab.evaluation.opinions import classify_all, model_features
from maps_lab.feedback.updates import add_exemplars
from maps_lab.training import backpropagation
from maps_lab.training.augmentation import Augmenter
from maps_lab.training.candidates import candidates_for
from maps_lab.training.learners import DEFAULT, convolutional
from maps_lab.training.pipeline import TrainingConfig, train

CROSS = Patch(CROSSES[0], 14, 9)
ECHO = Patch(SECTION, 13, 5)
RIG = load_rig(shipped("config/rigs/thermal_camera.yaml"))


@pytest.fixture(autouse=True, scope="module")
def short_training():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            convolutional, "_FOR_IMAGES", replace(convolutional._FOR_IMAGES, networks=2, steps=(120, 120))
        )
        patch.setattr(convolutional, "_FOR_CROSSES", replace(convolutional._FOR_CROSSES, steps=(150, 150)))
        yield


def sections(rows, classes, seed):
    """Noise, with an echo at a random depth whose polarity tells the classes after the first apart."""
    random, labels = np.random.default_rng(seed), np.arange(rows) % classes
    images = random.normal(size=(rows, ECHO.rows, ECHO.columns))
    images[np.arange(rows), random.integers(ECHO.rows, size=rows)] += np.array([0, 5, -5])[labels, None]
    return images.reshape(rows, -1), labels


def section_samples(pixels, labels, hint):
    """One agent, whose only other feature separates the classes by `hint` standard deviations."""
    level = np.random.default_rng(1).normal(hint * labels)
    agent = Features(("level", *ECHO.names), np.column_stack([level, pixels]), {"sensor": "radar"})
    texts, days = labels.astype(str).astype(object), (np.arange(len(labels)) // 2 % 2).astype(str)
    return Samples((Path("made"),), texts, {"gpr": agent}, {"day": days}, np.ones(len(labels), bool))


@pytest.fixture(scope="module")
def blended():
    samples = section_samples(*sections(240, 2, 0), hint=0.5)
    return samples, train(samples, TrainingConfig("day"), quiet=True)


@pytest.mark.parametrize(
    "patch", [Patch(PICTURE, 32, 32), Patch(PICTURE, 9, 14), Patch(SECTION, 47, 7), CROSS]
)
def test_numpy_gives_the_same_scores_as_jax(patch):
    random = np.random.default_rng(0)
    shapes = convolutional._initial_layers(patch, 3, random)
    layers = tuple(tuple(random.normal(0, 0.2, each.shape) for each in layer) for layer in shapes)
    learner = form.Convolutional(patch, -2.0, 2.0, (0.5,) * patch.rows if patch is CROSS else 0.5, (layers,))
    pixels = random.normal(size=(70, len(patch.names)))
    expected = np.array(backpropagation.forward(layers, learner.standardise(pixels), patch.kind))
    assert expected.std(axis=0).min() > 0.1
    assert learner.scores(pixels) == pytest.approx(expected, abs=1e-3, rel=1e-4)


@pytest.mark.parametrize("classes", [2, 3])
def test_it_learns_repeats_itself_and_survives_its_file(classes):
    learner, again, other = (convolutional.fit(*sections(150, classes, 0), seed, ECHO) for seed in (7, 7, 8))
    pixels, labels = sections(90, classes, 1)
    scores = learner.scores(pixels)
    assert np.mean(scores.argmax(axis=1) == labels) > 0.9
    assert again.plain() == learner.plain() != other.plain()
    restored = form.restore_for(JsonReader(json.loads(json.dumps(learner.plain()))), ECHO, classes)
    assert softmax(restored.scores(pixels)) == pytest.approx(softmax(scores), abs=0.01)
    assert restored.scores(pixels[:1])[0] == pytest.approx(restored.scores(pixels)[0])


def test_it_finds_a_faint_deep_echo_under_a_strong_surface_in_a_cross_and_survives_its_file():
    def made(seed):
        random, labels = np.random.default_rng(seed), np.arange(400) % 2
        images = (
            random.normal(size=(400, CROSS.rows, CROSS.columns)) * np.geomspace(100, 0.1, CROSS.rows)[:, None]
        )
        images[:, 0] = 1
        images[:, -2] += 0.6 * labels[:, None]
        return images.reshape(400, -1), labels

    learner, (pixels, labels) = convolutional.fit(*made(0), 0, CROSS), made(1)
    restored = form.restore_for(JsonReader(json.loads(json.dumps(learner.plain()))), CROSS, 2)
    assert np.mean(restored.scores(pixels).argmax(axis=1) == labels) > 0.95
    assert softmax(restored.scores(pixels)) == pytest.approx(softmax(learner.scores(pixels)), abs=0.01)


def test_a_cross_is_turned_every_way_with_its_shares_of_the_aperture():
    image = np.zeros((1, CROSS.rows, CROSS.columns), np.float32)
    image[0, [0, 5], CROSS_COLUMNS.index((2, 0))] = 1
    augmenter = Augmenter(CROSS.kind, image, np.empty(0, int), np.random.default_rng(0))
    drawn = np.concatenate([augmenter.draw(np.zeros(1, int)) for _ in range(50)])
    assert {CROSS_COLUMNS[each] for each in drawn[:, 5].argmax(axis=1)} == {(2, 0), (-2, 0), (0, 2), (0, -2)}
    assert (drawn[:, 0] == (drawn[:, 5] > 0)).all()


def test_it_copes_with_one_blank_row_of_each_class():
    pixels = np.zeros((2, len(ECHO.names)))
    assert np.isfinite(convolutional.fit(pixels, np.arange(2), 0, ECHO).scores(pixels + 1e30)).all()


def test_a_picture_is_turned_every_way_and_a_section_keeps_its_depths():
    image = np.zeros((1, 15, 15), np.float32)
    image[0, 3:5, 4:6] = 1

    def brightest(kind):
        augmenter = Augmenter(kind, image, np.empty(0, int), np.random.default_rng(0))
        rows, columns = np.divmod(augmenter.draw(np.zeros(100, int)).reshape(100, -1).argmax(axis=1), 15)
        return set(zip(rows.tolist(), columns.tolist(), strict=True))

    assert brightest(SECTION) == {(3, 4), (3, 9)}
    assert len({(row > 7, column > 7) for row, column in brightest(PICTURE)}) == 4


def test_it_joins_the_default_blend_where_it_wins_and_is_alone_in_taking_the_pixels(blended):
    samples, trained = blended
    classifier = trained.model.classifiers["gpr"]
    assert "convolutional" in trained.model.training["blends"]["gpr"]
    assert trained.validation.fused.auc > 0.95
    assert [classifier.features[column] for column in classifier.inputs] == ["level"]
    glaring = samples.agents["gpr"].values * np.r_[1, np.full(len(ECHO.names), 1e6)]
    assert not classifier.range.is_out_of_range(glaring).any()
    assert np.isfinite(classifier.probabilities(glaring)).all()


def test_where_it_loses_the_classifier_is_as_if_there_were_no_patch():
    pixels, labels = sections(240, 2, 0)
    noise = section_samples(np.random.default_rng(2).normal(size=pixels.shape), labels, hint=2)
    bare = replace(noise, agents={"gpr": noise.agents["gpr"].without_patch()})
    tried, untried = (train(each, TrainingConfig("day"), quiet=True).model for each in (noise, bare))
    assert not tried.uses_patches
    assert tried.classifiers["gpr"].plain() == untried.classifiers["gpr"].plain()


def test_a_dig_corrects_a_classifier_that_has_a_patch(blended):
    samples, trained = blended
    before, values = trained.model.classifiers["gpr"], model_features(trained.model, samples, "gpr")
    after = add_exemplars(before, values[:1], values[1:], mine=True, strength=1)
    model = replace(trained.model, classifiers={"gpr": after})
    after = parse_model(model_text(model), Path("dug")).classifiers["gpr"]
    assert after.probabilities(values[:1])[0, MINE] > 2 * before.probabilities(values[:1])[0, MINE]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda learner: learner.update(patch="picture"), "patch: the learner's features must hold"),
        (lambda learner: learner.update(shape=[5, 13]), "patch: the learner's features must hold"),
        (lambda learner: learner.update(shape=[13, 10**9]), "shape: must lie from 1 to 256"),
        (lambda learner: learner.update(range=[1, 0]), "range: must give the least"),
        (lambda learner: learner.update(scale=0), "scale: must lie from"),
        (lambda learner: learner.update(networks=learner["networks"] * 5), "from 1 to 8 objects"),
        (lambda learner: learner["networks"][0]["layers"].pop(1), "weights: must be n × n × 12 × n"),
        (lambda learner: learner["networks"][0]["layers"][3].update(bias=[0, 1e9]), "bias: must lie from"),
        (
            lambda learner: learner["networks"][0]["layers"][0].update(weights=[[[[0] * 65]] * 4] * 4),
            "limit of 64 channels",
        ),
    ],
)
def test_a_damaged_network_is_refused_in_one_line(blended, damage, message):
    content = json.loads(model_text(blended[1].model))
    damage(content["agents"][0]["learners"][-1])
    with pytest.raises(UserError, match=rf"^bad\.json: agents\[0\]\.learners.*{message}"):
        parse_model(json.dumps(content), Path("bad.json"))


def test_by_default_a_specialist_is_tried_only_where_it_can_win():
    many, few = np.arange(200) % 2, np.arange(98) % 2
    samples = section_samples(*sections(4, 2, 0), hint=0)
    agent = samples.agents["gpr"]

    def candidates(names, *about, features="contrasts"):
        return candidates_for(samples, tuple(names), features).for_agent(*about)

    assert "convolutional" not in candidates(DEFAULT, agent, 8, many, features="raw")
    assert candidates(DEFAULT, agent, 8, many) == list(DEFAULT)
    assert "svm" not in candidates(DEFAULT, agent, 9, many)
    assert candidates(DEFAULT, agent, 8, few) == ["linear", "kernel", "whitened", "forest"]
    assert "convolutional" not in candidates(DEFAULT, replace(agent, geometry={}), 8, many)
    assert candidates(["svm", "convolutional"], agent, 9, few) == ["svm", "convolutional"]
    with pytest.raises(UserError, match="--beta convolutional,linear"):
        candidates(["convolutional"], agent.without_patch(), 8, many)


@pytest.mark.parametrize(("mines", "expected"), [(49, False), (50, True)])
def test_runs_need_enough_different_mines_for_a_network(mines, expected):
    table = section_samples(*sections(4, 2, 0), hint=0)
    truth = tuple(Mine(number, 0.0) for number in range(mines))
    run = replace(table, recordings=(Recording(RIG, truth, np.arange(4), np.zeros((4, 2))),))
    assert ("convolutional" in candidates_for(join([run, run]), DEFAULT, "contrasts").names) is expected
    assert candidates_for(join([run, table]), DEFAULT, "contrasts").names == DEFAULT


def test_inputs_with_and_without_a_patch_are_joined_without_it():
    whole = section_samples(*sections(4, 2, 0), hint=0)
    bare = replace(whole, agents={"gpr": whole.agents["gpr"].without_patch()})
    assert join([whole, bare]).agents["gpr"].names == ("level",)
    assert join([whole, whole]).agents["gpr"].patch == ECHO


def test_a_model_from_a_table_of_pictures_judges_alike_on_a_board_without_jax(tmp_path):
    random, lines, pictures = np.random.default_rng(0), ["label,day,thermal.image"], []
    for row in range(40):
        warm = cv2.circle(np.zeros((64, 64)), (32, 32), 7, 60 * (row % 2), -1)
        pictures.append((warm + random.normal(100, 8, (64, 64))).astype(np.uint8))
        cv2.imwrite(str(tmp_path / f"{row}.png"), pictures[-1])
        lines.append(f"{row % 2},{row // 20},{row}.png")
    (table := tmp_path / "table.csv").write_text("\n".join(lines))
    assert read_inputs([table], patches=False).agents["thermal"].patch is None
    samples = read_inputs([table])
    trained = train(samples, TrainingConfig("day", beta=("convolutional",)), quiet=True)
    assert trained.validation.fused.auc > 0.95

    check_rig(trained.model, RIG, simulated=False)
    expected = classify_all(trained.model, samples)[:2, 0]
    for picture, probabilities in zip(pictures, expected, strict=False):
        agent = Agent("thermal", RIG, trained.model, 0)
        opinion = agent.classify(Look(0, 0.0, 0.0), Capture("thermal", 0.0, picture))
        assert opinion.probabilities == pytest.approx(probabilities)

    (tmp_path / "model.json").write_text(model_text(trained.model))
    script = """
import pathlib, sys
sys.modules["jax"] = sys.modules["optax"] = None
import maps_lab.training.pipeline
from maps_core.model.file import load_model
maps_lab.training.pipeline.TrainingConfig()
part = load_model(pathlib.Path("model.json")).classifiers["thermal"]
print(part.probabilities(part.range.low[None]).sum().round(6))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "1.0\n"
