"""Run them with `python -m benchmarks`. docs/performance.md holds the figures."""

import sayso  # noqa: F401 - first, since it sets up NumPy and ONNX Runtime as the command does
