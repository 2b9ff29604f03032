"""Whisper on ONNX Runtime, at a cost that follows the length of the speech."""
