"""Print the time of `import teachflow` over that of `import numpy`, taking turns in one run."""

import os
import statistics
import subprocess
import sys
import tempfile


def seconds(module):
    code = f"import time; t = time.perf_counter(); import {module}; print(time.perf_counter() - t)"
    return float(subprocess.check_output([sys.executable, "-c", code]))


with tempfile.TemporaryDirectory() as bytecode:  # as installed, neither is compiled again
    os.environ.update(PYTHONPYCACHEPREFIX=bytecode, PYTHONDONTWRITEBYTECODE="")
    ratios = [seconds("teachflow") / seconds("numpy") for _ in range(21)]
print(f"import teachflow / import numpy: {statistics.median(ratios):.2f}")
