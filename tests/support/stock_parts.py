"""A use of each stock Keras layer, on an image of SHAPE. Those with no entry take it as it is."""

from autopilot.model.runtime.backend import keras

L, ops = keras.layers, keras.ops
SHAPE = (8, 12, 3)
# No image network has a use for these: they take text or boxes, carry code, or are only bases.
NOT_FOR_IMAGES = {
    "FlaxLayer", "InputLayer", "JaxLayer", "Lambda", "Layer", "MaxNumBoundingBoxes",
    "StringLookup", "TFSMLayer", "TextVectorization", "TorchModuleWrapper", "Wrapper",
}  # fmt: skip
LAYERS = {
    kind.__name__: kind
    for kind in vars(L).values()
    if isinstance(kind, type) and issubclass(kind, L.Layer) and kind.__name__ not in NOT_FOR_IMAGES
}


def sequence(image):
    return L.Reshape((8, 36))(image)


def volume(image):
    return L.Reshape((4, 4, 6, 3))(image)


def whole_numbers(image):
    return ops.cast(ops.floor(L.Flatten()(image) * 4), "int32")


def by_rank(name):
    return {"1D": sequence, "3D": volume}.get(name.removesuffix("Transpose")[-2:], lambda x: x)


_ARGUMENTS = {
    "Activation": ("gelu",), "Adaptive": (2,), "AlphaDropout": (0.2,), "AveragePooling": (2,),
    "CenterCrop": (4, 6), "Conv": (2, 2), "Cropping": (1,), "Dense": (2,), "DepthwiseConv": (2,),
    "Dropout": (0.2,), "Gaussian": (0.2,), "GroupNormalization": (3,), "MaxPooling": (2,),
    "Permute": ((2, 1, 3),), "RandomBrightness": (0.2,), "RandomColorDegeneration": (0.2,),
    "RandomContrast": (0.2,), "RandomCrop": (4, 6), "RandomHue": (0.2,),
    "RandomPosterization": (4,), "RandomRotation": (0.1,), "RandomSaturation": (0.2,),
    "RandomSharpness": (0.2,), "RandomTranslation": (0.1, 0.1), "RandomZoom": (0.1,),
    "Rescaling": (2.0, -1.0), "Reshape": ((-1, 3),), "Resizing": (5, 7), "SeparableConv": (2, 2),
    "SpatialDropout": (0.2,), "TernaryDense": (2,),
}  # fmt: skip
_MERGING = ("Add", "Average", "Concatenate", "Maximum", "Minimum", "Multiply", "Subtract")
_USES = {
    **{name: lambda kind, x: kind()([x, L.Dense(3)(x)]) for name in _MERGING},
    **dict.fromkeys(("Attention", "AdditiveAttention"), lambda k, x: k()([sequence(x)] * 2)),
    **dict.fromkeys(("GRU", "LSTM", "SimpleRNN"), lambda kind, x: kind(3)(sequence(x))),
    **dict.fromkeys(
        ("GRUCell", "LSTMCell", "SimpleRNNCell"), lambda kind, x: L.RNN(kind(3))(sequence(x))
    ),
    **dict.fromkeys(("Embedding", "ReversibleEmbedding"), lambda k, x: k(5, 2)(whole_numbers(x))),
    "Bidirectional": lambda kind, x: kind(L.GRU(2))(sequence(x)),
    "CategoryEncoding": lambda kind, x: kind(5, "count")(whole_numbers(x)),
    "ConvLSTM1D": lambda kind, x: kind(2, 2)(x),
    "ConvLSTM2D": lambda kind, x: kind(2, 2)(volume(x)),
    "ConvLSTM3D": lambda kind, x: kind(2, 2)(L.Reshape((2, 2, 4, 6, 3))(x)),
    "Discretization": lambda kind, x: kind([0.3, 0.6])(x),
    "Dot": lambda kind, x: kind(2)([sequence(x)] * 2),
    "EinsumDense": lambda kind, x: kind("bhwc,cd->bhwd", (8, 12, 2))(x),
    "GroupedQueryAttention": lambda kind, x: kind(2, 2, 1)(sequence(x), sequence(x)),
    "HashedCrossing": lambda kind, x: kind(5)((whole_numbers(x)[:, :1], whole_numbers(x)[:, 1:2])),
    "Hashing": lambda kind, x: kind(5)(whole_numbers(x)),
    "IntegerLookup": lambda kind, x: kind(vocabulary=[2, 0, 1])(whole_numbers(x)),
    "Masking": lambda kind, x: L.GRU(2)(kind()(sequence(x))),
    "MelSpectrogram": lambda kind, x: kind(32, 16, num_mel_bins=4)(L.Flatten()(x)),
    "MultiHeadAttention": lambda kind, x: kind(2, 2)(sequence(x), sequence(x)),
    "Normalization": lambda kind, x: kind(mean=[0.1, 0.2, 0.3], variance=[1.0, 2.0, 3.0])(x),
    "Pipeline": lambda kind, x: kind([L.Rescaling(2.0), L.RandomFlip()])(x),
    "RNN": lambda kind, x: kind(L.GRUCell(2))(sequence(x)),
    "RepeatVector": lambda kind, x: kind(2)(L.Flatten()(x)),
    "STFTSpectrogram": lambda kind, x: kind("real", 32)(L.Reshape((288, 1))(x)),
    "SpectralNormalization": lambda kind, x: kind(L.Conv2D(2, 2))(x),
    "StackedRNNCells": lambda kind, x: L.RNN(kind([L.GRUCell(2), L.GRUCell(2)]))(sequence(x)),
    "TimeDistributed": lambda kind, x: kind(L.Dense(2))(x),
}


def use(name, image):
    if name in _USES:
        return _USES[name](LAYERS[name], image)
    arguments = next((each for start, each in _ARGUMENTS.items() if name.startswith(start)), ())
    return LAYERS[name](*arguments)(by_rank(name)(image))


def network_of(uses):
    """Every use feeds the steering, so an error in any one shows."""
    image = keras.Input(SHAPE)
    parts = [L.Dense(1)(L.Flatten()(ops.cast(each(image), "float32"))) for each in uses]
    return keras.Model(image, L.Add()(parts) if len(parts) > 1 else parts[0])
