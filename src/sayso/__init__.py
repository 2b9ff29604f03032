"""A local-first voice agent for your own computer."""

import os

# Both libraries read these once, as they are imported.
# ONNX Runtime's official builds report to Microsoft unless told not to.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# After each product NumPy's threads spin for a while, which makes the model that runs next four times slower.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
