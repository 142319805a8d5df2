"""The tables through which methods, measures and families are found by name."""

from typing import Protocol, TypeVar

from selrate.support.errors import InputError
from selrate.support.wording import close_to


class Named(Protocol):
    @property
    def name(self) -> str: ...


Item = TypeVar("Item", bound=Named)

# Every call of `register`, in order, from which a plugin's own can be told.
REGISTERED: list[tuple["Registry", Named]] = []


class Registry(dict[str, Item]):
    """A dict by name. Looking up an unknown name raises an `InputError` with the nearest one."""

    def __init__(self, noun: str, *built_in: Item) -> None:
        super().__init__({item.name: item for item in built_in})
        self.noun = noun
        self._built_in = frozenset(self)

    def register(self, item: Item) -> Item:
        """Add an item, or replace one that was added under its name before."""
        if item.name in self._built_in:
            raise InputError(f"the {self.noun} {item.name!r} is built in; choose another name")
        self[item.name] = item
        REGISTERED.append((self, item))
        return item

    def __missing__(self, name: str) -> Item:
        raise InputError(f"unknown {self.noun} {name!r}: {close_to(str(name), self)}")
