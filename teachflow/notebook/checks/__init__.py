"""The checks of the exercises, one module for each lesson. Reading them gives the answers away.

The lesson `32_fitting_a_line.ipynb` imports `fitting_a_line` as `check`.
"""
