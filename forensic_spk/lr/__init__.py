"""Calibration, the test of fit, folds, bounds, metrics. Arrays in and out; LRs are log10."""
