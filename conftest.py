"""The tests run in two processes, whose BLAS threads would otherwise fight over the cores."""

import os

for setting in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(setting, "1")
