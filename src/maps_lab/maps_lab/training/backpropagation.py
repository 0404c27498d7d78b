"""Trains one network of `maps_core.learners.convolutional` with JAX. No other module imports JAX."""

import os
from collections.abc import Iterable
from functools import partial
from typing import Any

import jax
import numpy as np
import optax

from maps_core.aliases import Floats, Integers
from maps_core.learners.convolutional import Layers, padding_of, stride_of
from maps_core.patches import PICTURE

# One thread of the CPU, so that the order of each sum, and so the model, does not depend on the cores or on
# an accelerator. JAX reads both settings when it first computes.
os.environ["PJRT_NPROC"] = "1"
jax.config.update("jax_platforms", "cpu")

_LEARNING_RATE = 0.005  # at its peak
_WARM_UP = 0.1  # the share of the steps in which the rate rises; it then falls to 0
_WEIGHT_DECAY = 0.05
_LABEL_SMOOTHING = 0.02


def forward(layers: Layers, signal: Any, kind: str) -> jax.Array:
    """The log-odds, (patches, classes), of standardised patches of this kind."""
    for weights, bias in layers[:-1]:
        strides, paddings = ([rule(side) for side in weights.shape[:2]] for rule in (stride_of, padding_of))
        signal = jax.lax.conv_general_dilated(
            signal, weights, strides, paddings, dimension_numbers=("NHWC", "HWIO", "NHWC")
        )
        signal = jax.nn.relu(signal + bias)
    if kind != PICTURE:
        signal = signal.max(axis=1)
    weights, bias = layers[-1]
    return signal.reshape(len(signal), -1) @ weights + bias


def descend(layers: Layers, kind: str, batches: Iterable[tuple[Floats, Integers]], steps: int) -> Layers:
    """Minimise the cross-entropy by AdamW, with one of the `steps` for each batch of patches and labels."""
    layers = jax.tree.map(jax.numpy.float32, layers)
    state = _optimiser(0.0).init(layers)
    rates = np.interp(np.arange(steps) + 0.5, [0, _WARM_UP * steps, steps], [0, _LEARNING_RATE, 0])
    for rate, (images, labels) in zip(rates.tolist(), batches, strict=True):
        layers, state = _step(layers, state, images.astype(np.float32), labels, rate, kind)
    return jax.tree.map(partial(np.array, dtype=np.float64), layers)


def _optimiser(rate: float) -> optax.GradientTransformation:
    return optax.adamw(rate, weight_decay=_WEIGHT_DECAY)


# The rate is an argument, and not a schedule, so that one compilation serves any number of steps.
@partial(jax.jit, static_argnames="kind")
def _step(layers: Layers, state: Any, images: Any, labels: Any, rate: float, kind: str) -> tuple[Layers, Any]:
    def loss(layers: Layers) -> jax.Array:
        scores = forward(layers, images, kind)
        targets = optax.smooth_labels(jax.nn.one_hot(labels, scores.shape[1]), _LABEL_SMOOTHING)
        return optax.softmax_cross_entropy(scores, targets).mean()

    updates, state = _optimiser(rate).update(jax.grad(loss)(layers), state, layers)
    return optax.apply_updates(layers, updates), state
