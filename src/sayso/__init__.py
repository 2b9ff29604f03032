"""A local-first voice agent for your own computer."""
