"""Jinja2 templates, and the C header that genconv ships."""
