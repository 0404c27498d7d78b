"""The correction of a radar's odds near a plot's edge."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from maps_core.errors import UserError
from maps_core.features.focusing import DENSE, SPARSE
from maps_core.looks import MINE
from maps_core.model.file import load_model, parse_model
from maps_core.share import shipped
from maps_lab.datasets.samples import Features
from maps_lab.training.beta import TrainedClassifier
from maps_lab.training.focusing import train_with_focus

DEMO = shipped("sim/models/demo.json")
SHARES = np.array([1, 0.8, 0.8, 0.8, 0.8, 0.4, 0.2, 0.01])


def odds(probabilities):
    return probabilities[:, MINE] / probabilities[:, 1 - MINE]


def test_looks_with_less_of_an_aperture_get_higher_odds_in_training_and_in_a_survey_alike():
    radar = load_model(DEMO).classifiers["gpr"]
    names = tuple(dict.fromkeys(radar.features + DENSE + SPARSE))
    values = np.zeros((len(SHARES), len(names)))
    values[:, [names.index(DENSE[0]), names.index(DENSE[1])]] = 1
    values[:, names.index("cross_0_0")] = SHARES
    plain = replace(radar.focused[0], edge=None)
    rows = values[:, [names.index(name) for name in plain.features]]

    def train(agent):
        chosen = plain if DENSE[0] in agent.names else replace(radar, focused=())
        return TrainedClassifier(chosen, plain.probabilities(rows), {}, 0)

    labels, folds = np.arange(8) % 2, np.arange(8) // 4
    trained = train_with_focus(train, labels, folds, Features(names, values, {"sensor": "radar"}))
    assert odds(trained.held_out) / odds(plain.probabilities(rows)) == pytest.approx([1] * 5 + [4, 16, 16])
    assert trained.classifier.focused[0].probabilities(rows) == pytest.approx(trained.held_out)


def test_a_correction_for_a_classifier_with_no_cross_is_refused():
    content = json.loads(DEMO.read_text())
    content["agents"][0]["edge"] = content["agents"][-1]["focused"][0]["edge"]
    with pytest.raises(UserError, match="needs the pixels of a cross"):
        parse_model(json.dumps(content), Path("model.json"))
