"""From microphone samples to the user's words."""
