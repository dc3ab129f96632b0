"""A run's model as one ONNX file, with the normalisation and the softmax inside."""

from pathlib import Path

import torch
from torch import nn

from training.files import write_whole
from training.weights import METADATA_KEY, Weights


def write_onnx(weights: Weights, path: Path) -> None:
    """The input `frames` is uint8 (batch, time, height, width, RGB); the output `probabilities`."""
    sampling = weights.description.sampling
    # Two samples, as the exporter would take a size of one for a constant.
    shape = (2, sampling.frames_seen, sampling.size, sampling.size, 3)
    program = torch.onnx.export(
        nn.Sequential(weights.model, nn.Softmax(1)).eval(),
        (torch.zeros(shape, dtype=torch.uint8),),
        input_names=["frames"],
        output_names=["probabilities"],
        dynamic_shapes=({0: "batch"},),
        verbose=False,
    )
    assert program is not None
    for node in program.model.graph.all_nodes():
        node.metadata_props.clear()  # stack traces, with this machine's paths
    program.model.metadata_props[METADATA_KEY] = weights.description.model_dump_json()
    write_whole(path, program.model_proto.SerializeToString())
