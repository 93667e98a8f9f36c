"""Populations: their members, their store, and matching them to the conditions of a case."""
