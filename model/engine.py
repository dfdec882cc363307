"""Runs a converted network on LiteRT, with no TensorFlow."""

from ai_edge_litert.interpreter import Interpreter

from model.native_logs import native_logs_hidden
from preprocessing.arrays import Floats
from preprocessing.errors import InputError


class ConversionError(InputError):
    """LiteRT cannot run this network."""


class Engine:
    """One frame at a time, on one thread: these networks are too small to gain from more."""

    def __init__(self, flatbuffer: bytes) -> None:
        try:
            with native_logs_hidden():
                self._interpreter = Interpreter(model_content=flatbuffer, num_threads=1)
                self._interpreter.allocate_tensors()
        except (ValueError, RuntimeError) as error:
            raise ConversionError("LiteRT cannot run it") from error
        self._input = self._interpreter.get_input_details()[0]["index"]
        self._output = self._interpreter.get_output_details()[0]["index"]

    def run(self, image: Floats) -> Floats:
        self._interpreter.set_tensor(self._input, image[None])
        self._interpreter.invoke()
        output: Floats = self._interpreter.get_tensor(self._output)[0]
        return output

    def predict(self, image: Floats) -> float:
        return float(self.run(image).item())
