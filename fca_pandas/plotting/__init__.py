"""Pictures and LaTeX.

Only `canvas.py` and `widgets.py` import an optional package at their top, so they are imported only
when they are needed. The widgets' scripts and styles lie in `static/`.
"""
