"""A wake word that is learnt from three takes, with no training.

Whisper's encoder turns sound into frames that say much about the phoneme and little about the speaker. `crowd` finds
what is ordinary in such frames, `word` warps each take's frames onto the last seconds of sound, `spotter` decides
when to look, and `takes` cuts and stores the recordings.
"""
