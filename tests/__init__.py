"""A real package, or the `tests` that IPython 7 puts on the path would be found in its place."""
