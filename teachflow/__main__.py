"""`python -m teachflow` is the `teachflow` command."""

import sys

from teachflow.cli import main

sys.exit(main())
