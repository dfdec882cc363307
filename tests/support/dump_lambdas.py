"""Prints how this Python marshals the test Lambdas. lambdas.json holds one result per version."""

import base64
import json
import marshal
import sys

SOURCES = {
    "scale": "f = lambda x: x / 127.5 - 1.0",
    "reversed": "f = lambda x: 0.5 - 2 * (-x / 255)",
    "statements": "def f(x):\n 'Doc.'\n y = x - 128\n y /= 128\n return y",
    "resize": "f = lambda x: tf.image.resize_images(x, (66, 200))",
    "area": "def f(x):\n import tensorflow as tf\n"
    " return tf.image.resize_images(x, [32, 64], method=tf.image.ResizeMethod.AREA) / 255",
    "crop": "def f(x):\n from keras.backend import tf as ktf\n"
    " return ktf.image.rgb_to_grayscale(x[:, 60:-25, :, :])",
    "refused_global": "f = lambda x: x / SCALE",
    "refused_call": "f = lambda x: os.remove('model.h5') or x",
    "refused_square": "f = lambda x: x * x",
    "refused_branch": "f = lambda x: x / 255 if x else x",
}


def dump(source):
    module = compile(source, "model.py", "exec")
    function = next(each for each in module.co_consts if hasattr(each, "co_code"))
    return base64.b64encode(marshal.dumps(function)).decode()


if __name__ == "__main__":
    version = ".".join(map(str, sys.version_info[:2]))
    print(json.dumps({version: {name: dump(source) for name, source in SOURCES.items()}}))
