"""Deciding what to answer."""
