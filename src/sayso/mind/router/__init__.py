"""Deciding, in a few milliseconds and with no chat model, what a sentence asks for."""

from sayso.mind.router.decisions import Chat, Decision, Instant, Unsure, UseTool
from sayso.mind.router.router import CONTROLS, LOOKUPS, Router

__all__ = ["CONTROLS", "LOOKUPS", "Chat", "Decision", "Instant", "Router", "Unsure", "UseTool"]
