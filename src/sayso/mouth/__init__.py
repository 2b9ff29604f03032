"""From a model's text to sound."""
