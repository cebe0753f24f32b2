"""Learning: the loss on a batch of examples, and the steps that lower it."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import cross_entropy

from benchmarks.training.model import Muon, Transformer
from benchmarks.training.practice import NOWHERE, Examples
from neurotour.engine.networks.attention import CANDIDATES, NEAR, TOKENS

MUON_RATE, ADAM_RATE, SLOPE_RATE, WEIGHT_DECAY = 0.008, 0.003, 0.015, 0.04
TIE = 0.04  # choices whose regrets differ by about this much share the target
MAX_REGRET = 2.0
REGRET_WEIGHT, EDGE_WEIGHT = 2.0, 3.0
# A far token's neighbours are mostly out of sight, so its edges count for less.
TOKEN_WEIGHTS = torch.where(torch.arange(TOKENS) < CANDIDATES.start + NEAR, 0.05, 0.015)
MIRRORED = [1, 3, 12]  # the features that change sign in a mirror


class Learner:
    """Muon for the layers' matrices, and Adam for the other weights."""

    def __init__(self, model: Transformer) -> None:
        self.model = model
        matrices = [each for each in model.parameters() if each.ndim == 3]
        named = [(name, each) for name, each in model.named_parameters() if each.ndim < 3]
        groups = [
            {"params": [each], "lr": SLOPE_RATE if "slope" in name else ADAM_RATE}
            for name, each in named
        ]
        muon = Muon(matrices, MUON_RATE, WEIGHT_DECAY)
        self.optimisers = [muon, torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True)]
        self.rates = [
            (group, group["lr"]) for each in self.optimisers for group in each.param_groups
        ]

    def step(self, examples: Examples, pace: float, rng: Generator) -> float:
        """Learn from a batch, at `pace` times the full learning rates. Returns its loss."""
        batch = {name: torch.from_numpy(examples[name].copy()) for name in examples.dtype.names}
        features = batch["features"].float()
        mirror = rng.choice(np.float32([-1, 1]), (len(examples), 1, 1))
        features[..., MIRRORED] *= torch.from_numpy(mirror)
        scores, edges = self.model(features, batch["present"])
        loss = _choice_loss(scores[:, CANDIDATES], batch["regret"][:, CANDIDATES].float())
        edge_loss = _edge_loss(edges, batch["after"]) + _edge_loss(edges.mT, batch["before"])
        loss = loss + EDGE_WEIGHT * edge_loss / 2

        self.model.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
        for group, rate in self.rates:
            group["lr"] = pace * rate
        for optimiser in self.optimisers:
            optimiser.step()
        return loss.item()


def _choice_loss(scores: Tensor, regret: Tensor) -> Tensor:
    """The cross-entropy with the best choices, plus the regret that the network can expect."""
    expected = (scores.softmax(-1) * regret.clamp(max=MAX_REGRET)).sum(-1).mean()
    return cross_entropy(scores, (-regret / TIE).softmax(-1)) + REGRET_WEIGHT * expected


def _edge_loss(edges: Tensor, neighbours: Tensor) -> Tensor:
    """The cross-entropy of each token's guess at its neighbour on the teacher's path.

    This gives an example dozens of lessons, where the choice of the next city gives it one.
    """
    losses = cross_entropy(
        edges.flatten(0, 1), neighbours.flatten().long(), ignore_index=NOWHERE, reduction="none"
    )
    return (losses.view(-1, TOKENS) @ TOKEN_WEIGHTS).mean()
