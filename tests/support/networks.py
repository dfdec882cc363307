"""Live Keras networks as model files, and as the training loop takes them."""

from contextlib import closing

from autopilot import Model
from autopilot.model.files.saving import stored
from autopilot.model.networks import build_network
from autopilot.model.runtime.backend import keras
from autopilot.model.training.loop import Training
from autopilot.model.training.validation import Validation
from autopilot.training_data import TrainingData


def save_model(network, card, path):
    return next(Model("made", stored(network, card), card).write(path))


def trained(recording, recipe, seed=0, validate=lambda _: Validation(0), network=None):
    """The network, and the outcome."""
    keras.utils.set_random_seed(seed)
    network = network or build_network(recipe)
    with closing(TrainingData([recording], recipe, seed)) as data:
        steps = data.steps_per_epoch
        training = Training(network, data.batches, data.makers, recipe, steps, validate)
        return network, training.run(lambda: None, lambda _: None)
