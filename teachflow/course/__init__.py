"""What does a teacher get? `teachflow check`, in `marking.py`, and `export`, in `website.py`."""
