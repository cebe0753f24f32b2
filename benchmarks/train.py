"""python -m benchmarks.train: train the attention network, and write its weights.

Each worker takes turns to practise and to learn from its latest examples. All of them change the
same weights, in shared memory and without locks. The learning rates fall to zero by the clock.
"""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path
from statistics import fmean

import click
import numpy as np
import torch
from numpy.random import Generator

from benchmarks.training.learning import Learner
from benchmarks.training.maps import training_maps
from benchmarks.training.model import Transformer
from benchmarks.training.practice import EXAMPLE, Examples, practise
from neurotour.engine.arrays import Floats, as_points
from neurotour.engine.networks import attention
from neurotour.engine.networks.attention import CANDIDATES, Singles, Weights
from neurotour.engine.networks.construction import softmax

BATCH = 256
REUSE = 4  # each example is learnt from this many times, on average
MEMORY = 150_000  # the examples that a worker keeps
GUIDED = 10_000  # a worker's first examples follow the teacher's way, and come before any learning
WARM_UP_STEPS = 30
DECAY = 0.8  # the share of the time over which the learning rates fall
EARLY_STAGES = (2_000, 50_000)  # the file also keeps the weights after this many examples
REPORT_STEPS = 250
TOLERANCE = 1e-4


@dataclass(frozen=True)
class Job:
    """What the workers share."""

    model: Transformer
    untrained: Weights
    learnt: Synchronized
    """How many examples they have learnt from, counting repeats."""
    began: float
    seconds: float
    output: Path


@click.command()
@click.option("--minutes", default=72.0, show_default=True, help="How long to train.")
@click.option("--workers", default=2, show_default=True, help="Each takes one core.")
@click.option(
    "--output",
    type=click.Path(dir_okay=False, path_type=Path),
    default=attention.WEIGHTS_FILE,
    help="The .npz file to write.  [default: the package's own weights]",
)
def main(minutes: float, workers: int, output: Path) -> None:
    """Train the attention network from nothing, on generated maps."""
    # The workers read these as they start. The last two keep glibc from freeing large arrays.
    os.environ |= {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    os.environ |= {"MALLOC_MMAP_THRESHOLD_": str(2**30), "MALLOC_TRIM_THRESHOLD_": str(2**32)}
    torch.manual_seed(0)
    model = Transformer().share_memory()
    learnt = torch.multiprocessing.get_context("spawn").Value("q", 0)
    job = Job(model, model.weights(), learnt, time.time(), 60 * minutes, output)
    torch.multiprocessing.spawn(work, (job,), workers, daemon=True)
    click.echo(f"Learnt from {learnt.value:,} examples, and wrote {output}.")
    difference = max(map(numpy_difference, attention.load_stages(output)))
    click.echo(f"numpy's probabilities differ from torch's by at most {difference:.1e}.")
    if not difference <= TOLERANCE:
        raise click.ClickException(f"They should agree to {TOLERANCE}.")


def work(worker: int, job: Job) -> None:
    """Train until the time is up. Worker 0 also reports, and keeps the file up to date."""
    rng, learner = np.random.default_rng(worker), Learner(job.model)
    stages, stages_due, losses = [job.untrained], list(EARLY_STAGES), []
    for step, examples in enumerate(batches(job.model, rng), 1):
        progress = (time.time() - job.began) / job.seconds
        if progress >= 1:
            break
        pace = min(1, step / WARM_UP_STEPS, (1 - progress) / DECAY)
        losses.append(learner.step(examples, pace, rng))
        with job.learnt.get_lock():
            job.learnt.value += BATCH
        if worker == 0 and stages_due and job.learnt.value >= stages_due[0]:
            stages.append(job.model.weights())
            del stages_due[0]
        if worker == 0 and step % REPORT_STEPS == 0:
            save([*stages, job.model.weights()], job.output)
            loss = fmean(losses[-REPORT_STEPS:])
            click.echo(f"{progress:4.0%}: {job.learnt.value:,} examples, loss {loss:.3f}")
    if worker == 0:
        save([*stages, job.model.weights()], job.output)
    click.echo(f"Worker {worker} took {time.process_time():,.0f} CPU seconds.")


def batches(model: Transformer, rng: Generator) -> Iterator[Examples]:
    """Random batches of the latest examples, which practice renews in between."""
    memory, made, due = np.zeros(MEMORY, EXAMPLE), 0, 0
    while True:
        for examples in practise(partial(probabilities, model), rng, guided=made < GUIDED):
            memory[(made + np.arange(len(examples))) % MEMORY] = examples
            made += len(examples)
            if made > GUIDED:
                due += REUSE * len(examples)
            while due >= BATCH:
                due -= BATCH
                yield memory[rng.integers(min(made, MEMORY), size=BATCH)]


@torch.no_grad()
def probabilities(
    model: Transformer, features: Singles, precision: torch.dtype = torch.bfloat16
) -> Floats:
    """The probability of each candidate in some windows."""
    present = torch.ones(features.shape[:2], dtype=torch.bool)
    scores, _ = model(torch.from_numpy(features), present, precision)
    return scores[:, CANDIDATES].double().softmax(-1).numpy()


def save(stages: list[Weights], output: Path) -> None:
    arrays = {name: np.float16([stage[name] for stage in stages]) for name in stages[0]}
    with output.open("wb") as file:
        np.savez_compressed(file, **arrays)


def numpy_difference(weights: Weights) -> float:
    """The largest difference between numpy's probabilities and torch's, on windows of all sizes."""
    model, rng, differences = Transformer(), np.random.default_rng(0), []
    model.load_state_dict(
        {name: torch.tensor(each) for name, each in weights.items()}, strict=False
    )
    for _ in range(20):
        points = as_points(np.array(training_maps(8, rng)))
        unvisited = np.broadcast_to(np.arange(points.shape[1]), points.shape)
        unvisited = unvisited >= rng.integers(2, points.shape[1])
        window = attention.make_window(points, unvisited, np.full(8, 0), np.full(8, 1))
        ours = softmax(attention.forward(weights, window.features)[0])
        differences.append(abs(ours - probabilities(model, window.features, torch.float32)).max())
    return float(np.max(differences))


if __name__ == "__main__":
    main()
