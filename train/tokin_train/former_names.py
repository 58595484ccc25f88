"""The names that earlier releases had. They live on as hidden flags, in checkpoints, and as JSON keys."""

from typing import Any

FORMER_NAMES = {
    "se": "gates",
    "se_channels": "gate_channels",
    "td_share": "outlook_share",
    "aux_policy": "foresight",
    "aux_policy_weight": "foresight_weight",
}


def with_present_names(stored: dict[str, Any]) -> dict[str, Any]:
    present_names = {former: name for name, former in FORMER_NAMES.items()}
    return {present_names.get(name, name): value for name, value in stored.items()}


def with_both_names(values: dict[str, Any]) -> dict[str, Any]:
    return values | {former: values[name] for name, former in FORMER_NAMES.items() if name in values}
