"""One module per facility of the operating system."""
