"""Chromium, and the way out that it is given. Only `chromium.py` needs the `browser` extra."""
