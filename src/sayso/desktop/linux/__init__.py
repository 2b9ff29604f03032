"""The sound server, D-Bus, X11 and the Wayland portals."""
