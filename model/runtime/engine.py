"""Runs a converted network on LiteRT, with no TensorFlow."""

from ai_edge_litert.interpreter import Interpreter

from autopilot.model.runtime.native_logs import native_logs_hidden
from autopilot.preprocessing.arrays import Floats
from autopilot.preprocessing.errors import InputError


class ConversionError(InputError):
    """LiteRT cannot run this network."""


class Engine:
    """One frame at a time, on one thread: these networks are too small to gain from more."""

    def __init__(self, flatbuffer: bytes) -> None:
        self._flatbuffer = flatbuffer
        try:
            with native_logs_hidden():
                self._interpreter = Interpreter(model_content=flatbuffer, num_threads=1)
                self._interpreter.allocate_tensors()
        except (ValueError, RuntimeError) as error:
            raise ConversionError("LiteRT cannot run it") from error
        # The converter may reorder the inputs, but no two of ours have one shape.
        details = self._interpreter.get_input_details()
        self._inputs = {tuple(each["shape"][1:].tolist()): each["index"] for each in details}
        # It may reorder the outputs too, but names them output_0, output_1 and so on.
        named = self._interpreter.get_signature_runner().get_output_details()
        self._outputs = [named[f"output_{number}"]["index"] for number in range(len(named))]

    def __copy__(self) -> "Engine":
        """Each thread needs its own."""
        return Engine(self._flatbuffer)

    def __call__(self, *inputs: Floats) -> list[Floats]:
        for each in inputs:
            self._interpreter.set_tensor(self._inputs[each.shape], each[None])
        try:
            self._interpreter.invoke()
        except RuntimeError as error:  # An operation that only TensorFlow has shows no sooner.
            raise ConversionError("LiteRT cannot run it") from error
        return [self._interpreter.get_tensor(index)[0] for index in self._outputs]
