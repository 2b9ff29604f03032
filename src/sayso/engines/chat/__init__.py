"""Chat models: one protocol, and an adapter for each kind of server."""
