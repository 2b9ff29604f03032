"""Core Audio and Core Graphics, through ctypes."""
