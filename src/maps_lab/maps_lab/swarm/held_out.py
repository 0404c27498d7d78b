"""Seeds for scoring, which no fit or search has seen."""


def held_out(seed: int) -> int:
    """The seed on which to score what was fitted with `seed`. It is beyond the range of `--seed`."""
    return seed + 2**32
