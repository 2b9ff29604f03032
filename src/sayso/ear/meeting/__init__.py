"""A meeting goes from the devices to a file, and from that file to words.

The file is the only queue between the two, so a slow or broken recogniser costs neither memory nor sound.
"""
