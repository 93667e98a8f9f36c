"""Calibration, bounds, metrics and curves. Arrays in, arrays out; LRs are base-10 logs."""
