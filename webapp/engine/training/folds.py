"""Folds for cross-validation."""

import numpy as np
from sklearn.model_selection import GroupKFold, KFold

FOLDS = 4  # each costs a fit, and a small set has few sources to share out


def by_source(
    sources: np.ndarray, classes: np.ndarray | None = None, count: int = FOLDS, seed: int = 0
) -> list[tuple[np.ndarray, np.ndarray]]:
    """Indexes to fit on, and to test on. No source is on both sides, unless there are too few to do without one."""
    if len(set(sources.tolist())) >= count:
        folds = list(GroupKFold(count, shuffle=True, random_state=seed).split(sources, groups=sources))
        if classes is None or all(len(set(classes[inside].tolist())) > 1 for inside, _ in folds):
            return folds
    return list(KFold(count, shuffle=True, random_state=seed).split(sources))
