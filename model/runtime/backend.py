"""The one place that starts TensorFlow, which takes seconds: import this only where needed."""

import logging
import os

from autopilot.model.runtime.native_logs import native_logs_hidden
from autopilot.preprocessing.errors import InputError

os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# TensorFlow leaves oneDNN off on AMD processors, where it trains half as fast again.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")

with native_logs_hidden():
    import keras
    import tensorflow as tf

    tf.config.list_physical_devices()  # Looking for a GPU is noisy too.

if keras.config.backend() != "tensorflow":
    raise InputError(
        f"Keras is already running on {keras.config.backend()}, and this needs TensorFlow. Start "
        "again without KERAS_BACKEND, or give `evaluate` and `drive` a function that steers."
    )

logging.getLogger("tensorflow").setLevel(logging.ERROR)

__all__ = ["keras", "tf"]
