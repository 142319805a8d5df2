"""How often does a selection criterion pick the right model?

__init__.pyi lists the public API. Each name is loaded on first use, so the import is instant.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
