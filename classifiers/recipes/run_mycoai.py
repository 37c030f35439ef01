"""MycoAI's own train and classify, without Weights & Biases, which it logs in to even when offline."""

import os
import random
import sys
from unittest.mock import MagicMock


def main(gpu: str, model: str, stage: str, fasta: str, *rest: str) -> None:
    sys.modules["wandb"] = MagicMock(run=None, CommError=ConnectionError)
    os.environ["TORCH_FORCE_NO_WEIGHTS_ONLY_LOAD"] = "1"  # It saves the whole network, not only its weights.
    import numpy
    import torch
    from mycoai import utils
    from mycoai.scripts.classify import classify
    from mycoai.scripts.train import train

    device, utils.VERBOSE = "cuda" if gpu == "True" else "cpu", 0
    if device == "cuda" and not torch.cuda.is_available():
        sys.exit("PyTorch finds no GPU.")
    if stage == "train":
        network, epochs, seed = rest
        for set_seed in (random.seed, numpy.random.seed, torch.manual_seed):
            set_seed(int(seed))
        train(fasta, model, network, epochs=int(epochs), device=device)
    else:
        classify(fasta, rest[0], model, confidence=True, device=device)


if __name__ == "__main__":
    main(*sys.argv[1:])
