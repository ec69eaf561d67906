"""Finds a data set's files, which real Paddle downloads and teachflow never does.

First in the folder that the environment variable TEACHFLOW_DATA_HOME names, then in `DATA_HOME`,
which a program may set. They may lie in it directly, or in a subfolder such as `mnist`.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from teachflow.data.files import find
from teachflow.dialects.paddle._names import publish
from teachflow.files.reading import FileError, quoted, to_path

__all__ = ["DATA_HOME"]

DATA_HOME = os.path.expanduser("~/.cache/paddle/dataset")
_VARIABLE = "TEACHFLOW_DATA_HOME"


def supplied(module: str, names: Sequence[str], instead: str) -> list[Path]:
    """The paths of these files, all in one folder. `instead` describes the bundled alternative."""
    homes = [to_path(home) for home in (os.environ.get(_VARIABLE), DATA_HOME) if home]
    for folder in (folder for home in homes for folder in (home / module, home)):
        paths = [path for name in names if (path := find(folder, name))]
        if len(paths) == len(names):
            return paths
    raise FileError(
        f"paddle.dataset.{module} needs the original {' and '.join(names)}, and teachflow "
        "downloads nothing.",
        f"Copy to {quoted(homes[0] / module)}, gzipped or not, or name another folder in "
        f"paddle.dataset.common.DATA_HOME or the environment variable {_VARIABLE}.\n"
        f"  Or use another data set, which comes with teachflow: {instead}.",
    )


publish(globals())
