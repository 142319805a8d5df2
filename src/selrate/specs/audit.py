"""What the audit reads."""

from selrate.schema import Strict


class Audit(Strict):
    files: tuple[str, ...] = ()
    """Data files in config/published/."""

    def sources(self) -> list[str]:
        """The names of the studies and analyses that it reads."""
        return []
