"""Where networks run. Nothing else needs a device, and asking for the CPU never loads torch."""

import re

lazy import torch

from moo_dispatch.errors import InputError
from moo_dispatch.policies.base import Movable


def check_device(device: str) -> None:
    if device == "cpu":
        return
    if not (match := re.fullmatch(r"cuda(?::(0|[1-9]\d{0,2}))?", device)):
        raise InputError(f"unknown device {device!r}; choose cpu, cuda, or cuda:N for one GPU")
    found = torch.cuda.device_count()
    if int(match[1] or 0) >= found:
        cause = f"finds {found} GPUs" if torch.version.cuda else "was built without CUDA"
        raise InputError(f"there is no device {device}: torch {torch.__version__} {cause}")


def on_device[Player](policy: Player, device: str) -> Player:
    """Moves any networks in `policy`."""
    if isinstance(policy, Movable):
        policy.move_to(device)
    return policy
