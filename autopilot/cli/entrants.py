"""The models and tracks of an evaluation, all checked before any is scored."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from autopilot.evaluation.scoring import can_judge, clearly_beats_straight
from autopilot.messages import describe_error, say
from autopilot.model.files.card import Card
from autopilot.model.files.loading import ModelFile
from autopilot.model.policy import Driver
from autopilot.preprocessing.errors import InputError


class Remarks:
    """What the terminal and the report both say. One bad input does not cost the others' scores."""

    def __init__(self) -> None:
        self.said: list[str] = []
        self.errors = 0

    def say(self, remark: str) -> None:
        say(remark)
        self.said.append(remark)

    @contextmanager
    def on_error_go_on(self) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError) as error:
            self.errors += 1
            self.say(describe_error(error))


@dataclass(frozen=True)
class Entrant:
    name: str
    file: ModelFile
    card: Card
    driver: Driver

    def advice(self, track: str, departures: int, straight: int) -> str | None:
        if not can_judge(straight) or clearly_beats_straight(departures, straight):
            return None
        finding = f"{self.name} is not clearly better on {track} than never steering."
        if "recipe" in self.card.history:
            return f"{finding} Train it on a recording of that road; --report shows what it sees."
        return (
            f"{finding} It may not know that road, or its preprocessing may be wrong. To search "
            f"for that on the road that it was trained on, run: {self.file.import_command}"
        )


def load_entrants(paths: Sequence[Path], remarks: Remarks) -> list[Entrant]:
    entrants = []
    for path in dict.fromkeys(paths):
        with remarks.on_error_go_on():
            file = ModelFile.read(path)
            card = file.usual_card(remarks.say)
            entrants.append(Entrant(str(path), file, card, file.driver(card, say)))
    return entrants
