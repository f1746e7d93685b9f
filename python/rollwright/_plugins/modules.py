"""A plugin's module: how one is read from a file, and how one travels to another process."""

from __future__ import annotations

import hashlib
import sys
from dataclasses import dataclass
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from threading import RLock
from types import ModuleType
from typing import Any

from rollwright._errors import PluginError

_paths: dict[str, Path] = {}
"""Where each module that was read from a file came from."""
_reading = RLock()


def module_from_file(path: Path) -> ModuleType:
    source = path.read_bytes()
    # The module is named for its contents, so an edited file is read again and an unchanged one is not.
    name = f"{path.stem}_{hashlib.sha256(source).hexdigest()[:12]}"
    with _reading:
        if name not in sys.modules:
            spec = spec_from_file_location(name, path)
            if spec is None:
                raise ImportError("it is not a .py file")
            sys.modules[name] = module = module_from_spec(spec)
            try:
                exec(compile(source, path, "exec", dont_inherit=True), vars(module))
            except BaseException:
                del sys.modules[name]
                raise
            _paths[name] = path.absolute()
        return sys.modules[name]


@dataclass
class Travelling:
    """Unpickles as the module, imported by name or read again from its file."""

    module: ModuleType

    def __reduce__(self) -> tuple[Any, ...]:
        name = self.module.__name__
        return (_read_again, (name, _paths[name])) if name in _paths else (import_module, (name,))


def _read_again(name: str, path: Path) -> ModuleType:
    if name not in sys.modules and not (path.is_file() and module_from_file(path).__name__ == name):
        raise PluginError(f"the plugin {path} is missing, or has changed since this was pickled")
    return sys.modules[name]
