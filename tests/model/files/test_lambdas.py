import base64

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autopilot.model.files.lambdas.marshalled import UnrecognisedError
from autopilot.model.files.lambdas.operations import Crop, MixChannels, Resize, Scale
from autopilot.model.files.lambdas.tracing import read_formula, recognise
from tests.support.old_models import LAMBDAS, lambda_config


def applied(operations, value):
    for scale in operations:
        value = value * scale.factor + scale.offset
    return value


@pytest.mark.parametrize("raw_text", [False, True])
@pytest.mark.parametrize("python", LAMBDAS)
def test_the_usual_lambdas_of_every_python_are_recognised(python, raw_text):
    def read(name):
        return recognise(lambda_config(name, python, raw_text=raw_text), is_tf2=False)

    assert applied(read("scale"), 51) == pytest.approx(51 / 127.5 - 1)
    assert applied(read("reversed"), 51) == pytest.approx(0.5 - 2 * (-51 / 255))
    assert applied(read("statements"), 51) == pytest.approx((51 - 128) / 128)
    assert read("resize") == (Resize(66, 200, "bilinear", half_pixel_centres=False),)
    assert read("area") == (Resize(32, 64, "area", half_pixel_centres=False), Scale(1 / 255))
    assert read("crop") == (Crop((60, -25), (None, None)), MixChannels((0.2989, 0.587, 0.114)))


@pytest.mark.parametrize("name", [name for name in LAMBDAS["3.11"] if name.startswith("refused")])
@pytest.mark.parametrize("python", LAMBDAS)
def test_anything_else_is_refused(python, name):
    with pytest.raises(UnrecognisedError):
        recognise(lambda_config(name, python), is_tf2=False)


def test_a_formula_is_parsed_and_never_run(tmp_path):
    assert applied(read_formula("(x - 128) / 64"), 0) == -2
    assert read_formula("tf.image.resize(x, (4, 8))") == (Resize(4, 8, "bilinear", True),)
    with pytest.raises(UnrecognisedError):
        read_formula(f"open({str(tmp_path / 'made')!r}, 'w')")
    assert not list(tmp_path.iterdir())


@given(st.sampled_from(list(LAMBDAS)), st.sampled_from(["scale", "area", "crop"]), st.data())
def test_damaged_bytes_give_known_operations_or_a_refusal(python, name, data):
    code = bytearray(base64.b64decode(LAMBDAS[python][name]))
    for _ in range(3):
        code[data.draw(st.integers(0, len(code) - 1))] = data.draw(st.integers(0, 255))
    try:
        operations = recognise({"function": [base64.b64encode(code).decode()]}, is_tf2=True)
    except UnrecognisedError:
        return
    assert all(isinstance(each, Scale | Resize | Crop | MixChannels) for each in operations)
