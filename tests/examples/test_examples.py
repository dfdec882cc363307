import av
import nbformat
import pytest
from nbclient import NotebookClient

import autopilot
from tests.support.commands import ROOT

EXAMPLES = ROOT / "examples"
CHECK = """
assert laps[0].departures < 5 and laps[1].departures > 20, laps
assert (run.lap.departures, round(run.lap.laps, 1)) == (0, 0.2), run
"""


def test_the_notebook_goes_from_no_data_to_a_verdict_and_a_video(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    notebook = nbformat.read(EXAMPLES / "own_network.ipynb", as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(CHECK))
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [each for cell in notebook.cells for each in cell.get("outputs", ())]
    assert sum("text/html" in each.get("data", ()) for each in outputs) == 4
    (video,) = tmp_path.glob("recordings/*.mp4")
    with av.open(video) as film:
        assert film.duration / av.time_base > 10
    assert (tmp_path / "my-standalone-model.h5").is_file()
    assert (tmp_path / "write-up" / "departures.png").is_file()


@pytest.mark.parametrize("name", ["vgg", "residual", "transformer", "course"])
def test_each_example_network_trains(lap, name):
    network, track = f"{EXAMPLES / 'networks.py'}:{name}", autopilot.read(lap, (0, 100))
    briefly = {"epochs": 1, "steps": 2, "batch_size": 4, "without": "circuits", "lap": False}
    model = autopilot.train(track, network, optimiser="adam", **briefly)
    assert model.history["chosen_epoch"] == 1
