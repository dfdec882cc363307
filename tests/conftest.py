import os

import pytest
from hypothesis import settings

from autopilot import load
from autopilot.driving.pilot import Cruise
from autopilot.simulating import record_laps
from autopilot.worlds.circuits.circuit import open_circuit
from tests.support.commands import SAMPLES, SHIPPED_MODEL, Server

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("samples") and not SAMPLES.is_dir():
        pytest.skip("the reference samples (../shared/samples) are not beside this checkout")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    os.environ["AUTOPILOT_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def shipped():
    return load(SHIPPED_MODEL)


@pytest.fixture(scope="session")
def lap(tmp_path_factory):
    """A three-camera recording of one lap of a flat circuit."""
    folder = tmp_path_factory.mktemp("lap")
    record_laps(folder, open_circuit(10, "lake"), Cruise(9.0), recoveries=False)
    return folder


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server for the tests that need no options of their own."""
    with Server(SHIPPED_MODEL, cwd=tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def no_stance(monkeypatch):
    """The 3D car's camera then looks just where the shared geometry says."""
    monkeypatch.setattr("autopilot.worlds.circuits.rendering.renderer.STANCE_RAD", 0.0)
