"""The presets' names. The command line loads this before NumPy."""

from typing import Literal, get_args

NetworkPreset = Literal["auto", "pretrained", "builtin"]  # those whose reader is a network, which a team can adapt
PresetName = Literal[NetworkPreset, "classic"]

NETWORK_PRESETS: tuple[str, ...] = get_args(NetworkPreset)
PRESETS: tuple[str, ...] = get_args(PresetName)
