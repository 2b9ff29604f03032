"""Sound devices, echo cancelling and audio files."""
