"""Proposing groups of recordings from the LRs of their pairs."""

from dataclasses import dataclass

import numpy as np

from forensic_spk.api import Array

LEAST_LOG10_LR = 1.0


@dataclass(frozen=True)
class Grouping:
    groups: list[list[int]]
    """Of two recordings or more, the largest first."""
    order: list[int]
    """Every recording, with those that are alike side by side."""


def propose_groups(log10_lrs: Array) -> Grouping:
    """From a symmetric matrix, in which NaN is a withheld LR and counts as an LR of 1.

    Two groups join while the mean log LR between them reaches the limit (average linkage). One
    misleading pair therefore cannot chain two speakers' groups together.
    """
    from scipy.cluster.hierarchy import fcluster, leaves_list, linkage

    pairs = np.nan_to_num(log10_lrs[np.triu_indices(len(log10_lrs), 1)])
    top = max(pairs.max(), LEAST_LOG10_LR)
    tree = linkage(top - pairs, "average")
    labels = fcluster(tree, top - LEAST_LOG10_LR, "distance")
    found = (np.flatnonzero(labels == label).tolist() for label in np.unique(labels))
    groups = sorted((one for one in found if len(one) > 1), key=lambda one: (-len(one), one))
    grouped = [index for group in groups for index in group]
    return Grouping(groups, list(dict.fromkeys([*grouped, *leaves_list(tree).tolist()])))
