"""How do Programs, tensors and recordings reach the screen?

The modules here turn them into the plain data that `teachflow_widgets` draws. Start at `show.py`.
"""
