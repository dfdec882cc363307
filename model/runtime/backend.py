"""The one place that starts TensorFlow, which takes seconds: import this only where needed."""

import logging
import os

from autopilot.model.runtime.native_logs import native_logs_hidden

os.environ["KERAS_BACKEND"] = "tensorflow"
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
# TensorFlow leaves oneDNN off on AMD processors, where it trains half as fast again.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "1")
os.environ.setdefault("TF_FORCE_GPU_ALLOW_GROWTH", "true")

with native_logs_hidden():
    import keras
    import tensorflow as tf

    tf.config.list_physical_devices()  # Looking for a GPU is noisy too.

logging.getLogger("tensorflow").setLevel(logging.ERROR)

__all__ = ["keras", "tf"]
