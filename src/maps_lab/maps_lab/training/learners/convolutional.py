"""Small convolutional networks, trained on a sensor's patch with fresh augmentation at every step."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from maps_core.aliases import Floats, Integers
from maps_core.io.json_values import rounded
from maps_core.learners import prior
from maps_core.learners.convolutional import Convolutional, Layers, input_shape, linear_inputs
from maps_core.patches import CROSSES, Patch
from maps_lab.training.augmentation import Augmenter, Images


@dataclass(frozen=True)
class _Recipe:
    """The networks for one kind of patch, and how long they are trained."""

    networks: int
    layers: tuple[tuple[int, int, int], ...]  # each kernel's rows and columns, and its channels
    batch: int
    steps_per_row: int  # of the rarest class
    steps: tuple[int, int]  # the fewest and the most


# Longer training on pictures fits the few known mines, and finds fewer new ones.
_FOR_IMAGES = _Recipe(3, ((4, 4, 12), (4, 4, 16), (4, 4, 24)), 32, 2, (500, 1500))
_FOR_CROSSES = _Recipe(2, ((5, 1, 24), (6, 1, 32), (4, 1, 32), (3, 1, 48), (1, 1, 48)), 128, 1, (500, 24_000))
_SCALE_ROWS = 5000  # the most that a cross's units are estimated from


def fit(features: Floats, labels: Integers, seed: int, patch: Patch) -> Convolutional:
    """`features` holds the pixels of `patch` alone."""
    from maps_lab.training.backpropagation import descend  # JAX takes a second to load

    recipe = _FOR_CROSSES if patch.kind in CROSSES else _FOR_IMAGES
    random, counts = np.random.default_rng(seed), np.bincount(labels)
    images = features.astype(np.float32).reshape(-1, patch.rows, patch.columns)
    scale = (
        _row_units(images)
        if patch.kind in CROSSES
        else max(float(np.sqrt(features.var(axis=1).mean())), 1e-12)
    )
    learner = Convolutional(patch, float(features.min()), float(features.max()), scale, ())
    # With two classes, the first is ground with no mine, and adding it to a mine's patch leaves a mine.
    clutter = np.flatnonzero((labels == 0) & (len(counts) == 2))
    augmenter = Augmenter(patch.kind, images, clutter, random)
    # A rare class is drawn more often, so that every batch holds some of it.
    natural = prior(labels, len(counts))
    shares = np.maximum(natural, 0.5 / len(counts))
    chances = (shares / counts)[labels] / shares.sum()
    steps = int(np.clip(recipe.steps_per_row * counts.min(), *recipe.steps))

    def batches() -> Iterator[tuple[Floats, Integers]]:
        for rows in random.choice(len(labels), (steps, recipe.batch), p=chances):
            yield learner.standardise(augmenter.draw(rows)), labels[rows]

    networks = []
    for _ in range(recipe.networks):
        start = _initial_layers(patch, len(counts), random)
        *convolutions, (weights, bias) = descend(start, patch.kind, batches(), steps)
        networks.append((*convolutions, (weights, bias + np.log(natural / shares))))
    return replace(learner, networks=tuple(networks))


def _row_units(crosses: Images) -> tuple[float, ...]:
    """The usual share of an aperture, then three times the usual echo at each depth."""
    usual = np.median(np.abs(crosses[:: len(crosses) // _SCALE_ROWS + 1]), axis=(0, 2)).astype(np.float64)
    usual[1:] *= 3
    return tuple(rounded(np.maximum(usual, 1e-6), 4))


def _initial_layers(patch: Patch, classes: int, random: np.random.Generator) -> Layers:
    """He's initialisation for the convolutions, and zeros for the linear layer."""
    layers, inputs = [], input_shape(patch)[2]
    for rows, columns, outputs in (_FOR_CROSSES if patch.kind in CROSSES else _FOR_IMAGES).layers:
        deviation = np.sqrt(2 / (rows * columns * inputs))
        layers.append((random.normal(0, deviation, (rows, columns, inputs, outputs)), np.zeros(outputs)))
        inputs = outputs
    return (*layers, (np.zeros((linear_inputs(patch, tuple(layers)), classes)), np.zeros(classes)))
