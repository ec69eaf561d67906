"""The commands for a course: `lab.py`, `marking.py` for `check`, and `website.py` for `export`."""
