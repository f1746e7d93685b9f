"""Write a rule once in Python; roll it, get its exact odds, or simulate it a billion times."""

import lazy_loader

# The public names are listed in __init__.pyi. Each is imported on first use, so that rolling a die
# loads neither NumPy nor pydantic.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
