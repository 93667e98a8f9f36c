"""Evaluation, identification, and exchange with other tools."""
