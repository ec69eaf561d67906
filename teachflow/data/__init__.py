"""Where do samples come from? `datasets.py` has the real ones that teachflow ships."""
