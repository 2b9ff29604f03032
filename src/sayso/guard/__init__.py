"""Policy, approval, journal and audit: the one way to run a tool."""
