"""Word vectors in JAX. `__init__.pyi` lists the public names."""

import lazy_loader

# Names load on first use, so that a query does not wait for JAX to be imported.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
