"""The baseline: a server made the course's way, for python-socketio 4.6.

Arguments: a PilotNet model file, a port, and `keras` or `litert`.
"""

import base64
import io
import sys
from collections.abc import Callable
from typing import Any

import cv2
import eventlet
import eventlet.wsgi
import flask
import keras
import numpy as np
import socketio
import tensorflow as tf
from ai_edge_litert.interpreter import Interpreter
from PIL import Image


def on_litert(network: Any) -> Callable[[Any], Any]:
    interpreter = Interpreter(
        model_content=tf.lite.TFLiteConverter.from_keras_model(network).convert()
    )
    interpreter.allocate_tensors()
    source = interpreter.get_input_details()[0]["index"]
    result = interpreter.get_output_details()[0]["index"]

    def predict(batch: Any) -> Any:
        interpreter.set_tensor(source, batch)
        interpreter.invoke()
        return interpreter.get_tensor(result)

    return predict


def main(path: str, port: str, engine: str) -> None:
    network = keras.models.load_model(path, compile=False)
    predict = on_litert(network) if engine == "litert" else lambda x: network.predict(x, verbose=0)
    server = socketio.Server()

    def answer(sid: str, data: dict[str, str]) -> None:
        frame = np.asarray(Image.open(io.BytesIO(base64.b64decode(data["image"]))))
        image = cv2.GaussianBlur(cv2.cvtColor(frame[60:135], cv2.COLOR_RGB2YUV), (3, 3), 0)
        steering = predict(cv2.resize(image, (200, 66))[None].astype(np.float32) / 255).item()
        throttle = 0.1 * (9 - float(data["speed"]))
        server.emit("steer", {"steering_angle": str(steering), "throttle": str(throttle)}, room=sid)

    server.on("telemetry", answer)
    application = socketio.WSGIApp(server, flask.Flask(__name__))
    eventlet.wsgi.server(eventlet.listen(("127.0.0.1", int(port))), application, log_output=False)


if __name__ == "__main__":
    main(*sys.argv[1:])
