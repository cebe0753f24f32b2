"""The attention network in torch, which can differentiate it."""

import torch
from torch import Tensor, nn
from torch.nn.functional import layer_norm, linear

from neurotour.engine.networks.attention import FEATURES, Weights

WIDTH, HIDDEN, LAYERS, HEADS = 64, 128, 6, 4
PER_LAYER = ("query_key_value", "slopes", "mix", "expand", "expand_bias", "contract")


def _signs(*shape: int) -> nn.Parameter:
    """Random weights of one size, which compress well in the file's untrained stage."""
    return nn.Parameter((2.0 * torch.randint(2, shape) - 1) * 0.7 / shape[-2] ** 0.5)


def _zeros(*shape: int) -> nn.Parameter:
    return nn.Parameter(torch.zeros(shape))


def _normalised(x: Tensor) -> Tensor:
    return layer_norm(x, x.shape[-1:])


class Transformer(nn.Module):
    """The same equations as `attention.forward`. It starts by scoring all candidates alike."""

    def __init__(self) -> None:
        super().__init__()
        self.embed, self.embed_bias = _signs(FEATURES, WIDTH), _zeros(WIDTH)
        self.query_key_value = _signs(LAYERS, WIDTH, 3 * WIDTH)
        self.slopes, self.mix = _zeros(LAYERS, HEADS), _zeros(LAYERS, WIDTH, WIDTH)
        self.expand, self.expand_bias = _signs(LAYERS, WIDTH, HIDDEN), _zeros(LAYERS, HIDDEN)
        self.contract, self.score = _zeros(LAYERS, HIDDEN, WIDTH), _zeros(WIDTH)
        # Only training uses these, to guess every edge of the teacher's path.
        self.edges, self.edge_slope = _signs(WIDTH, WIDTH), _zeros(1)

    def forward(
        self, features: Tensor, present: Tensor, precision: torch.dtype = torch.bfloat16
    ) -> tuple[Tensor, Tensor]:
        """Each token's score, and each pair's score as an edge. `present` is false for padding."""
        # A copy, since the other workers change the weights before the gradient is found.
        w = {name: each.to(precision, copy=True) for name, each in self.named_parameters()}
        tours, tokens, _ = features.shape
        east, north = features[..., 0], features[..., 1]
        squares = (east[:, None] - east[..., None]) ** 2 + (north[:, None] - north[..., None]) ** 2
        log_distance = torch.log(squares.sqrt() + 0.05).to(precision)
        padding = torch.where(present, 0.0, -1e4).to(precision)
        x = features.to(precision) @ w["embed"] + w["embed_bias"]
        for query_key_value, slopes, mix, expand, expand_bias, contract in zip(
            *(w[name] for name in PER_LAYER), strict=True
        ):
            projected = (_normalised(x) @ query_key_value).view(tours, tokens, 3, HEADS, -1)
            query, key, value = (each.transpose(1, 2).flatten(0, 1) for each in projected.unbind(2))
            bias = padding[:, None, None] - slopes[:, None, None] * log_distance[:, None]
            scores = bias.flatten(0, 1).baddbmm(query, key.mT, alpha=key.shape[-1] ** -0.5)
            attention = scores.float().softmax(-1).to(precision)
            read = (attention @ value).view(tours, HEADS, tokens, -1)
            x = x + read.transpose(1, 2).flatten(2) @ mix
            hidden = linear(_normalised(x), expand.T, expand_bias).relu()
            x = x + (hidden * hidden) @ contract
        x = _normalised(x)
        leaving, arriving = (x @ w["edges"]).chunk(2, -1)
        edges = leaving @ arriving.mT / 4 - w["edge_slope"] * log_distance
        scores = x.float() @ w["score"].float()
        return scores + padding, (edges + padding[:, None] + padding[..., None]).float()

    def weights(self) -> Weights:
        """The weights that `attention.forward` reads."""
        named = self.state_dict().items()
        return {name: each.numpy().copy() for name, each in named if not name.startswith("edge")}


class Muon(torch.optim.Optimizer):
    """Momentum whose step is made orthogonal, for each matrix in a stack (Jordan and others)."""

    def __init__(self, stacks: list[Tensor], lr: float, weight_decay: float) -> None:
        super().__init__(stacks, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for stack in group["params"]:
            momentum = self.state[stack].setdefault("momentum", torch.zeros_like(stack))
            x = stack.grad.lerp(momentum.lerp_(stack.grad, 0.05), 0.95).bfloat16()
            tall = x.shape[1] > x.shape[2]
            x = (x.mT if tall else x) / (x.norm(dim=(1, 2), keepdim=True) + 1e-12)
            for _ in range(5):  # Newton and Schulz's iteration takes the singular values towards 1
                gram = x @ x.mT
                x = 3.4445 * x + (2.0315 * gram @ gram - 4.775 * gram) @ x
            stack.mul_(1 - group["lr"] * group["weight_decay"])
            stack.sub_(x.mT if tall else x * (x.shape[2] / x.shape[1]) ** 0.5, alpha=group["lr"])
