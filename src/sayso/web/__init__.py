"""The web page, its avatar and the overlay: a face on a running conversation."""
