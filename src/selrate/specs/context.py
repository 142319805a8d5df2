"""What an exhibit needs to know of its sources besides their tables."""

from typing import Any

from selrate.specs.analyses import Derived, Sources
from selrate.specs.labels import labels_of


def context_of(exhibit: Derived, sources: Sources) -> dict[str, Any]:
    return {"labels": labels_of(_ancestry(exhibit, sources))}


def _ancestry(item: Derived, sources: Sources) -> list[Any]:
    found = []
    for source in (sources[name] for name in item.sources()):
        found += [source, *(_ancestry(source, sources) if isinstance(source, Derived) else [])]
    return found
