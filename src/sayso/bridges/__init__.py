"""Minds that pass the user's words on to a coding agent, or to whatever reads Sayso's events."""
