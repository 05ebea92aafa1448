"""The devices that torch computes on. Nothing here imports torch until it has to."""

import platform


def can_use(device: str) -> bool:
    """Whether torch can compute on this device here, and bring the result back."""
    import torch

    try:
        torch.zeros(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError):
        return False
    return True


def has_eight_bit_kernels(device: str | None) -> bool:
    """Whether `eight_bit.py` runs on this device. It needs oneDNN, which every x86 build of torch has."""
    return device == "cpu" and platform.machine().lower() in ("x86_64", "amd64")
