"""The environment of every test and lesson."""

import os

os.environ["TEACHFLOW_OFFLINE"] = "1"
# They run in two processes, whose BLAS threads would otherwise fight over the cores.
for setting in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(setting, "1")
