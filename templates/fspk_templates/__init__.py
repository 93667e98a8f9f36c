"""Jinja templates and style sheets of the reports."""
