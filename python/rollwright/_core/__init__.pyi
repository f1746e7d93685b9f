"""Types for the Rust extension. Each file here matches one module of the binding crate."""

from .batch import *  # noqa: F403
from .exact import *  # noqa: F403
from .notation import *  # noqa: F403
from .program import *  # noqa: F403
from .studies import *  # noqa: F403
