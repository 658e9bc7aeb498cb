"""The SMART engine."""
