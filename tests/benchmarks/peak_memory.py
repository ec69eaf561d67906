"""Print the megabytes by which LeNet raises the peak memory of on_fluid.py or on_torch.py."""

import re
import runpy
import sys
from pathlib import Path

SCRIPT = sys.argv[1]


def peak_after(workload):
    sys.argv = [SCRIPT, workload]
    runpy.run_path(SCRIPT)
    # Linux only. `getrusage` would start from the peak of the parent process.
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


imports = peak_after("linear")  # PyTorch imports much of itself only when it first trains
print(peak_after("lenet") - imports)
