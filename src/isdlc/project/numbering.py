"""A phase goes by its id, such as `06-implementation`, or by its number alone."""

from collections.abc import Container


def phase_number(phase_id: str) -> str:
    return phase_id.partition("-")[0]


def is_among(phase_id: str, names: Container[str]) -> bool:
    return phase_id in names or phase_number(phase_id) in names
