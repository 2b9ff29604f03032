"""One small protocol per kind of model, and its adapters."""
