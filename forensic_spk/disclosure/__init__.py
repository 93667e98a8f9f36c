"""What the other side gets and checks: bundles, verification and re-runs."""
