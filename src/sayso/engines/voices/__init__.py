"""Voices: what Sayso needs of one, an adapter for each engine, and the choice between them."""
