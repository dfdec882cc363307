"""Makes the two folders atop a checkout importable as `autopilot.model` and the like.

Students have a model.py and a preprocessing.py of their own, so those names must stay free. For
the same reason the folders have no __init__.py, which would win over such a file beside them.
"""

import importlib.machinery
import importlib.util
import sys
from pathlib import Path


def mount_top_folders() -> None:
    package = Path(__file__).parent
    for name in ("model", "preprocessing"):
        if not (package / name).is_dir():  # The wheel has them inside.
            spec = importlib.machinery.ModuleSpec(f"autopilot.{name}", None, is_package=True)
            spec.submodule_search_locations = [str(package.parent / name)]
            sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            setattr(sys.modules["autopilot"], name, sys.modules[spec.name])
