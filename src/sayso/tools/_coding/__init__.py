"""Delegating to a coding agent: `job.py` has the flow."""
