"""Train the line network with CTC, in rounds that each depend only on the seed and their number."""

import logging
from dataclasses import dataclass
from pathlib import Path
from random import Random

import numpy as np
import torch
from torch.nn import functional

from recognizer.ctc.decoding import UPSIDE_DOWN
from recognizer.ctc.network import LineNetwork
from recognizer.ctc.preprocessing import HEIGHT, STRIDE
from recognizer.ctc.samples import LineMaker
from recognizer.synthetic.corpus import ALPHABET

logger = logging.getLogger(__name__)

CLASSES = ("", *ALPHABET, UPSIDE_DOWN, " ")  # the blank first and the space last, as in PP-OCR
ROUND = 2048  # lines between two checkpoints
_CODES = {character: code for code, character in enumerate(CLASSES)}
_BATCH_COLUMNS = 10_240  # pixels of width in one step, about 55 lines
_WIDTH_STEP = 16  # columns; a batch is padded to a multiple, so that few shapes occur
_WARM_ROUNDS = 4  # over which the learning rate rises from zero
_COOLING_SHARE = 0.8  # of the rounds, at the end, over which it falls to zero along a parabola
_MUON_RATE = 0.012  # the peak learning rate of the inner convolutions
_ADAM_RATE = 0.002  # the peak learning rate of all other weights
_DECAY = 0.03  # of the inner convolutions' weights, for each unit of learning rate
_MOMENTUM = 0.95  # Muon's usual value


@dataclass(frozen=True)
class _Batch:
    crops: np.ndarray
    texts: list[str]


@dataclass(frozen=True)
class _Rounds:
    maker: LineMaker
    seed: int

    def __getitem__(self, number: int) -> list[_Batch]:
        """A round's lines, in batches of like width."""
        random = Random(f"{self.seed} {number}")
        samples = sorted((self.maker.make(random) for _ in range(ROUND)), key=lambda sample: -sample.pixels.shape[1])
        batches = []
        while samples:
            width = -(-samples[0].pixels.shape[1] // _WIDTH_STEP) * _WIDTH_STEP
            count = _BATCH_COLUMNS // width
            count = len(samples) if len(samples) < 1.5 * count else count
            crops = np.zeros((count, 1, HEIGHT, width), np.float32)
            for crop, sample in zip(crops, samples, strict=False):
                crop[0, :, : sample.pixels.shape[1]] = sample.pixels
            batches.append(_Batch(crops, [sample.text for sample in samples[:count]]))
            del samples[:count]
        random.shuffle(batches)
        return batches


class _Muon(torch.optim.Optimizer):
    """Momentum, made orthogonal for each layer. PyTorch's own works in bfloat16, which most CPUs emulate."""

    def __init__(self, weights: list[torch.Tensor]) -> None:
        super().__init__(weights, {"lr": _MUON_RATE})

    @torch.no_grad()
    def step(self) -> None:
        (group,) = self.param_groups
        for weight in group["params"]:
            momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
            momentum.lerp_(weight.grad, 1 - _MOMENTUM)
            update = weight.grad.lerp(momentum, _MOMENTUM).flatten(1)
            update /= update.norm() + 1e-7
            for _ in range(5):  # Newton-Schulz steps, with Keller Jordan's coefficients
                gram = update @ update.T
                update = torch.addmm(
                    update, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), update, beta=3.4445
                )
            weight.mul_(1 - group["lr"] * _DECAY).sub_(update.view(weight.shape), alpha=group["lr"])


def train(maker: LineMaker, checkpoint: Path, *, rounds: int, seed: int) -> LineNetwork:
    """Train, or go on from `checkpoint`, which is rewritten after each round."""
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    network = LineNetwork(len(CLASSES))
    network.to(memory_format=torch.channels_last)
    inner = [layer.convolution.weight for layer in network.layers[1:]]
    others = [weight for weight in network.parameters() if all(weight is not matrix for matrix in inner)]
    optimisers = {_MUON_RATE: _Muon(inner), _ADAM_RATE: torch.optim.AdamW(others, betas=(0.9, 0.98), fused=True)}
    parts, done = [network, *optimisers.values()], 0
    if checkpoint.exists():
        done, states = torch.load(checkpoint, weights_only=True)
        for part, state in zip(parts, states, strict=True):
            part.load_state_dict(state)

    numbers = range(done, rounds)
    loader = torch.utils.data.DataLoader(_Rounds(maker, seed), None, sampler=numbers, num_workers=1, collate_fn=list)
    for number, batches in zip(numbers, loader, strict=True):
        share = min((number + 1) / _WARM_ROUNDS, 1, ((rounds - number) / (_COOLING_SHARE * rounds)) ** 2)
        losses = []
        for batch in batches:
            loss = _loss(network, batch)
            network.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            for rate, optimiser in optimisers.items():
                optimiser.param_groups[0]["lr"] = rate * share
                optimiser.step()
            losses.append(loss.item())
        torch.save((number + 1, [part.state_dict() for part in parts]), checkpoint.with_suffix(".new"))
        checkpoint.with_suffix(".new").replace(checkpoint)
        logger.info("Round %d of %d: loss %.4f", number + 1, rounds, np.mean(losses))
    return network


def _loss(network: LineNetwork, batch: _Batch) -> torch.Tensor:
    """Nats for each three columns, which is about a character."""
    crops = torch.from_numpy(batch.crops).contiguous(memory_format=torch.channels_last)
    scores = network(crops).log_softmax(dim=2)
    count, columns = len(crops), crops.shape[3] // STRIDE
    turned = torch.tensor([text == UPSIDE_DOWN for text in batch.texts])
    codes = torch.tensor([_CODES[character] for text in batch.texts for character in text], dtype=torch.long)
    lengths = [len(text) for text in batch.texts]
    spelled = functional.ctc_loss(
        scores.transpose(0, 1), codes, [columns] * count, lengths, reduction="none", zero_infinity=True
    )
    throughout = -scores[:, :, _CODES[UPSIDE_DOWN]].sum(dim=1) / 6
    return torch.where(turned, throughout, spelled).sum() * 3 / (count * columns)
