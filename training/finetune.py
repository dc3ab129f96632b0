"""Trains one of the paper's models, keeping the best epoch and a checkpoint to resume from."""

import io
import math
import pickle
import time
from pathlib import Path
from typing import Any

import torch
from pydantic import BaseModel

from clipjury.errors import ClipjuryError
from clipjury.formats.progress import TRAINING_PASSES, EpochEnded
from clipjury.formats.run import RunConfig
from training.dataset import Samples
from training.files import write_whole
from training.models import Classifier
from training.predict import loss_and_accuracy, predict
from training.progress import Progress
from training.recipe import plan_epoch, set_rates
from training.stepper import Stepper
from training.world import World

CHECKPOINT_INTERVAL_S = 120


class State(BaseModel):
    """Where a run stands. With the tensors, it is all that a resume needs."""

    build_hash: str
    settings: dict[str, Any]
    step: int = 0
    loss_sum: float = 0  # in this epoch so far, as is `correct`
    correct: int = 0
    seconds: float = 0
    epochs: list[EpochEnded] = []
    best_epoch: int | None = None


class FineTuning:
    def __init__(
        self,
        model: Classifier,
        train: Samples,
        val: Samples,
        config: RunConfig,
        build_hash: str,
        checkpoint: Path,
        world: World,
        progress: Progress,
    ) -> None:
        self.model, self.train, self.val, self.config = model, train, val, config
        self.checkpoint, self.world, self.progress = checkpoint, world, progress
        loss_weights = train.loss_weights(config.balance_classes)
        self.stepper = Stepper(model, config, train.sampling, loss_weights, world)
        self.steps_per_epoch = -(-len(train) // config.batch_size)
        # A run may resume on a machine that needs other values of these.
        free = {"micro_batch_size", "mixed_precision", "compile", "weights"}
        self.state = State(build_hash=build_hash, settings=config.model_dump(exclude=free))
        self.best: dict[str, torch.Tensor] | None = None
        self._resume()
        self.earlier_seconds = self.state.seconds
        self._saved_at = time.monotonic()

    def run(self, work_after: int) -> None:
        """Leaves the model at its best epoch, or its last where there is no validation side."""
        state, config = self.state, self.config
        epoch_work = TRAINING_PASSES * len(self.train) + len(self.val)
        self.progress.expect(
            config.epochs * epoch_work + work_after,
            done=len(state.epochs) * epoch_work
            + TRAINING_PASSES * config.batch_size * (state.step % self.steps_per_epoch),
        )
        for ended in state.epochs:
            self.progress.emit(ended)
        for epoch in range(len(state.epochs) + 1, config.epochs + 1):
            self._train(epoch)
            self._validate(epoch)
            self._save()
            self.progress.emit(state.epochs[-1])
        if self.best:
            self.model.load_state_dict(self.best)

    def _train(self, epoch: int) -> None:
        state, config, stepper = self.state, self.config, self.stepper
        self.progress.begin(f"Training, epoch {epoch} of {config.epochs}")
        steps = plan_epoch(len(self.train), epoch, config, stepper.micro_batch_size, self.world)
        done = state.step - (epoch - 1) * self.steps_per_epoch
        batches = self.world.load(self.train, [p.indices for parts in steps[done:] for p in parts])
        for index, parts in enumerate(steps[done:], done):
            set_rates(stepper.optimizer, state.step, self.steps_per_epoch, config)
            loss, correct = stepper.step(parts, batches)
            _check_finite(loss, epoch)
            size = min(config.batch_size, len(self.train) - index * config.batch_size)
            state.step += 1
            state.loss_sum += loss * size
            state.correct += correct
            if time.monotonic() - self._saved_at >= CHECKPOINT_INTERVAL_S:
                self._save()
            self.progress.advance(size, TRAINING_PASSES, loss)

    def _validate(self, epoch: int) -> None:
        state = self.state
        # Batch norm's statistics differ between CPU processes; the first one's are what is saved.
        self.world.copy_from_first(self.model.buffers())
        val_loss = val_accuracy = None
        if len(self.val):
            self.progress.begin(f"Validating, epoch {epoch} of {self.config.epochs}")
            logits = predict(
                self.model, self.val, self.stepper.micro_batch_size, self.world, self.progress
            )
            val_loss, val_accuracy = loss_and_accuracy(logits, self.val)
            _check_finite(val_loss, epoch)
        state.epochs.append(
            EpochEnded(
                epoch=epoch,
                train_loss=state.loss_sum / len(self.train),
                train_accuracy=state.correct / len(self.train),
                val_loss=val_loss,
                val_accuracy=val_accuracy,
            )
        )
        state.loss_sum, state.correct = 0, 0
        if len(self.val) and max(state.epochs, key=_merit).epoch == epoch:
            state.best_epoch = epoch
            self.best = {k: v.to("cpu", copy=True) for k, v in self.model.state_dict().items()}

    def _save(self) -> None:
        now = time.monotonic()
        self.state.seconds += now - self._saved_at
        self._saved_at = now
        if not self.world.leads:
            return
        saved = {
            "state": self.state.model_dump_json(),
            "model": self.model.state_dict(),
            "best": self.best,
            "optimizer": self.stepper.optimizer.state_dict(),
            "scaler": self.stepper.scaler.state_dict(),
        }
        content = io.BytesIO()  # torch.save to a file would report a full disk as something else
        torch.save(saved, content)
        write_whole(self.checkpoint, content.getbuffer())

    def _resume(self) -> None:
        # Other machines may not see the run's folder, so the first process reads for all.
        found = self.world.leads and self.checkpoint.exists()
        content = self.world.of_first(self.checkpoint.read_bytes() if found else None)
        if content is None:
            return
        try:
            saved = torch.load(io.BytesIO(content), "cpu", weights_only=True)
            state = State.model_validate_json(saved["state"])
        except (pickle.UnpicklingError, RuntimeError, EOFError, LookupError, ValueError):
            raise ClipjuryError(f"{self.checkpoint} is damaged. Delete it to start over.") from None
        if (state.build_hash, state.settings) != (self.state.build_hash, self.state.settings):
            raise ClipjuryError(
                f"{self.checkpoint} is from another build or other settings. "
                "Give this run a folder of its own, or delete that file to start over."
            )
        self.state, self.best = state, saved["best"]
        self.model.load_state_dict(saved["model"])
        self.stepper.optimizer.load_state_dict(saved["optimizer"])
        if saved["scaler"]:
            self.stepper.scaler.load_state_dict(saved["scaler"])


def _merit(epoch: EpochEnded) -> tuple[float, float]:
    return epoch.val_accuracy or 0, -(epoch.val_loss or 0)


def _check_finite(loss: float, epoch: int) -> None:
    if not math.isfinite(loss):
        raise ClipjuryError(
            f"The loss stopped being a number in epoch {epoch}. Lower the learning rates, "
            "or turn mixed precision off, and train again."
        )
