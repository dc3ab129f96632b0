"""From whatever torch, a driver or the system raised to a cause and a remedy."""

import errno
import traceback

import torch

from clipjury.errors import ClipjuryError

# Only torch's own allocator raises OutOfMemoryError. The CPU's, the driver, cuBLAS and cuDNN (which
# then finds no algorithm whose workspace fits) raise a RuntimeError with one of these.
NO_MEMORY = ("allocate memory", "out of memory", "_ALLOC_FAILED", "unable to find an engine")


def is_out_of_memory(error: Exception) -> bool:
    if isinstance(error, torch.OutOfMemoryError | MemoryError):
        return True
    return isinstance(error, RuntimeError | OSError) and any(s in str(error) for s in NO_MEMORY)


def plain_cause(error: Exception) -> str:
    text = str(error).strip()
    if isinstance(error, ClipjuryError):
        return text.rpartition("ClipjuryError: ")[2]  # a loader's worker puts its traceback first
    if "shared memory" in text or "(shm)" in text:
        return "The loader is out of shared memory. In Docker, raise --shm-size to 2g or more."
    if is_out_of_memory(error):
        return (
            "Out of memory. Close other programs, lower micro_batch_size, "
            "or build with smaller frames, and try again."
        )
    if "no kernel image is available" in text:
        return (
            f"PyTorch {torch.__version__} does not support this GPU. Install a build that does, "
            "or set CUDA_VISIBLE_DEVICES=-1 to use the CPU."
        )
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The disk is full. Free some space and try again."
    if isinstance(error, OSError) and error.filename:
        return f"Cannot use {error.filename}: {error.strerror}."
    traceback.print_exception(error)
    return f"An unexpected {type(error).__name__}: {text[:300]} The log has the details."
