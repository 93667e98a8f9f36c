"""Figures, wording, HTML and PDF. It renders stored results and computes no LR."""
