"""One step of word2vec, for a window whose words share their negatives."""

import numpy as np

from fastml._base.types import Array


def learn_window(
    inputs: Array,
    outputs: Array,
    centre: int,
    window: list[int],
    negatives: list[int],
    rate: float,
    sg: bool,
) -> None:
    """Skip-gram predicts the centre from each word of the window, and CBOW from their mean."""
    targets = list(dict.fromkeys([centre, *negatives]))
    labels = np.arange(len(targets)) == 0
    for words in [[word] for word in window] if sg else [window]:
        vector = inputs[words].mean(axis=0)
        pulls = rate * (labels - 1 / (1 + np.exp(-outputs[targets] @ vector)))
        np.add.at(inputs, words, pulls @ outputs[targets])
        outputs[targets] += np.outer(pulls, vector)
