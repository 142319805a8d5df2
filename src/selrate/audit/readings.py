"""Alternative readings of a paper's text, and the ways in which they can hold together."""

from collections.abc import Iterable, Mapping
from itertools import combinations

from selrate.config.audit import Changes

DEFAULT = "default"
JOINT = " + "

Readings = Mapping[str, Mapping[str, Changes]]
"""For each reading, the keys that it replaces in each study."""
Joint = frozenset[str]
"""Readings that are taken together."""
AS_CONFIGURED: Joint = frozenset()


def joint_readings(names: Iterable[str], readings: Readings) -> list[Joint]:
    """Each of these alone, then each set of them that gives no key two values."""
    names = sorted(names)
    joints = []
    for size in range(1, len(names) + 1):
        for chosen in combinations(names, size):
            # What they replace: pairs of a study and one of its keys.
            changed = [
                (study, key)
                for name in chosen
                for study, keys in readings[name].items()
                for key in keys
            ]
            if len(set(changed)) == len(changed):
                joints.append(frozenset(chosen))
    return joints


def name_of(joint: Joint) -> str:
    return JOINT.join(sorted(joint)) or DEFAULT


def named(name: str) -> Joint:
    return frozenset(name.split(JOINT)) - {DEFAULT}
