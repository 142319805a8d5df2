import pytest

import selrate.search.glm.search
import selrate.search.linear.search
import selrate.search.linear.weights  # noqa: F401
from selrate.support.records import Record


@pytest.mark.parametrize("kind", Record.__subclasses__(), ids=str)
def test_every_field_can_be_set_and_read_without_numba(kind):
    record = kind.new()
    for field in kind.__annotations__:
        setattr(record, field, 1)
        assert getattr(record, field) == record[field] == 1
