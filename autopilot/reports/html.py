"""Self-contained HTML pages. Jinja escapes every value, so names stay text."""

import base64
from pathlib import Path
from typing import Any

import jinja2

from autopilot.preprocessing.arrays import Pixels
from autopilot.preprocessing.frames import encode_frame
from autopilot.preprocessing.outputs import Output, write_output

PAGES = Path(__file__).with_name("pages")


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


def picture_url(image: Pixels) -> str:
    return data_url("image/jpeg", encode_frame(image, quality=88))


def render(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(PAGES), autoescape=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["png"] = lambda content: data_url("image/png", content)
    environment.filters["mp4"] = lambda content: data_url("video/mp4", content)
    return environment.get_template(template).render(values)


def write_page(path: Path, template: str, **values: Any) -> Output:
    with write_output(path) as output:
        output.scratch.write_text(render(template, **values), encoding="utf-8", errors="replace")
    return output
