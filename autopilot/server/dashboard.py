"""The live dashboard. Viewers ask for each picture, so a stalled one costs the car nothing."""

import functools
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from autopilot.model.saliency import Saliency
from autopilot.preprocessing.transform import Transform
from autopilot.server.session import Session


def lazy_dashboard(
    session: Session, transform: Transform, saliency: Saliency | None, model_name: str
) -> WSGIApplication:
    """Flask is loaded at the first visit, since it would add a quarter to the start-up time."""

    @functools.cache
    def application() -> WSGIApplication:
        from autopilot.server.dashboard_app import build_dashboard

        return build_dashboard(session, transform, saliency, model_name)

    def serve(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        return application()(environ, start_response)

    return serve
