"""Seeded families of related tasks."""

import numpy as np

GOOD = ["great", "superb", "love", "perfect", "delight", "fine", "happy", "best"]
BAD = ["awful", "broken", "hate", "poor", "waste", "worst", "sad", "refund"]


def gaussian_task(rng, n, means):
    y = np.arange(n) % 2
    return rng.normal(size=(n, len(means))) + np.outer(2 * y - 1, means), y


def related_family(seed=0, *, n_sources=4, width=120, n=80, random_signs=False):
    """Sources, and a function that draws target rows. All tasks turn on the first ten features."""
    rng = np.random.default_rng(seed)

    def draw_means():
        signs = rng.choice([-1, 1], 10) if random_signs else 1
        return np.r_[signs * rng.uniform(0.35, 0.6, 10), np.zeros(width - 10)]

    sources = {f"task {i}": gaussian_task(rng, n, draw_means()) for i in range(n_sources)}
    target_means = draw_means()
    return sources, lambda n_rows: gaussian_task(rng, n_rows, target_means)


def reviews(seed, n, topic):
    """Short texts of two telling words among filler and words of their own topic."""
    rng = np.random.default_rng(seed)
    labels = np.array(["bad", "good"])[np.arange(n) % 2]
    filler = [f"w{i}" for i in range(150)] + [f"{topic}{i}" for i in range(30)]
    texts = [
        " ".join([*rng.choice(GOOD if label == "good" else BAD, 2), *rng.choice(filler, 12)])
        for label in labels
    ]
    return texts, labels
