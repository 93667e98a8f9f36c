"""Forensic speaker comparison."""
