"""Touchstone against its baselines and oracles, on real projects."""
