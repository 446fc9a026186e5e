"""The CRF's forward algorithm in plain PyTorch. Autograd supplies the marginals."""

from itertools import pairwise

import numpy as np
import torch
from torch import Tensor

from latticener.ops.crf.chain import Chain


def log_partition(emissions: Tensor, offsets: np.ndarray, chain: Chain) -> Tensor:
    """Sum over every tag sequence. Every backend has this function.

    Args:
        emissions: [rows, tags].
        offsets: [sentences + 1], on the host. An empty sentence has a log Z of 0.

    Returns:
        log Z, [sentences].
    """
    rows = emissions.unbind()
    totals = emissions.new_zeros(len(offsets) - 1)
    for sentence, (first, stop) in enumerate(pairwise(offsets.tolist())):
        if first < stop:
            alpha = chain.start + rows[first]
            for row in rows[first + 1 : stop]:
                alpha = _logsumexp(alpha[:, None] + chain.transitions) + row
            totals[sentence] = _logsumexp(alpha + chain.end)
    return totals


def _logsumexp(scores: Tensor) -> Tensor:
    """Over the first axis. Where all are `-inf`, torch's own has a gradient of NaN, not 0."""
    unreachable = scores.isneginf().all(dim=0)
    total = scores.masked_fill(unreachable, 0).logsumexp(dim=0)
    return total.masked_fill(unreachable, -torch.inf)
