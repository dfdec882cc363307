"""The dashboard and the reports, in headless Chromium."""

import shutil
import socket

import pytest
from playwright.sync_api import expect, sync_playwright

from autopilot.preprocessing.recordings.reader import read_recording
from tests.support.commands import SHIPPED_MODEL, WINDOWS, Server, ask, autopilot, wait_until
from tests.support.data import road_jpeg
from tests.support.old_models import mean_model

MARKUP = "a&amp;b $x$" if WINDOWS else "<img src=x onerror=document.title=1> $x$"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if not path:
        pytest.skip("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def page(browser):
    page, problems = browser.new_page(viewport={"width": 380, "height": 800}), []
    page.set_default_timeout(30_000)
    expect.set_options(timeout=30_000)
    page.on("pageerror", lambda error: problems.append(error))
    local = ("data:", "file:", "http://127.0.0.1:")
    page.on("request", lambda sent: sent.url.startswith(local) or problems.append(sent.url))
    yield page
    page.close()
    assert not problems


def assert_whole_and_narrow(page):
    page.wait_for_function("() => [...document.images].every(image => image.naturalWidth)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    assert MARKUP in page.inner_text("body")


def test_frames_arrive_and_the_controls_change_the_next_command(page, tmp_path):
    model = shutil.copy(SHIPPED_MODEL, tmp_path / f"{MARKUP}.h5")
    with Server(model, cwd=tmp_path) as server:
        page.goto(server.url)
        expect(page.locator("#advice")).to_contain_text("Autonomous Mode")
        with server.connect() as client:
            assert ask(client, road_jpeg(), 15)[1] > 0
            assert_whole_and_narrow(page)
            expect(page.locator("#speed-now")).to_have_text("15.0 mph")
            page.click("#stop")
            expect(page.locator("#stop")).to_have_text("Go")
            assert ask(client, road_jpeg(), 15)[1] < 0
            page.click("#stop")
            expect(page.locator("#stop")).to_have_text("Stop")
            assert ask(client, road_jpeg(), 15)[1] > 0
            page.fill("#speed", "8")
            expect(page.locator("#set-speed")).to_have_text("8 mph")
            assert ask(client, road_jpeg(), 14)[1] < 0
            page.click("#record")
            expect(page.locator("#record")).to_have_text("Stop recording")
            ask(client, road_jpeg(2))
            page.click("#record")
            server.wait_for("Recorded 1 frames")
            ask(client, road_jpeg(-2))
    (run,) = tmp_path.glob("recordings/run-*")
    assert [read_recording(run).jpeg(-1)] == [road_jpeg(2)]
    expect(page.locator("#state")).to_have_text("offline")


def test_a_viewer_that_stops_reading_does_not_hold_up_the_car(server):
    with socket.create_connection(("127.0.0.1", server.port)) as viewer, server.connect() as client:
        ask(client, road_jpeg())
        viewer.sendall(b"GET /state HTTP/1.1\r\nHost: localhost\r\n\r\n" * 600)
        assert all(ask(client, road_jpeg(2))[0] < 0 for _ in range(300))


def test_the_inspection_report_stands_alone(page, lap, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(lap, tmp_path / MARKUP)
    assert autopilot("inspect", MARKUP) == 0
    page.goto((tmp_path / "inspection.html").as_uri())
    assert_whole_and_narrow(page)
    expect(page.get_by_alt_text("An augmented frame")).to_have_count(24)
    expect(page.get_by_alt_text("The left camera")).to_have_count(3)
    expect(page.locator(".findings")).to_contain_text("Too short")


def test_the_evaluation_report_shows_departures_and_its_videos_play(page, lap, tmp_path):
    straight = mean_model(tmp_path / f"{MARKUP}.h5", weights=(0, 0, 0))
    report = tmp_path / "report.html"
    assert (
        autopilot(
            "evaluate",
            SHIPPED_MODEL,
            straight,
            "--tracks",
            lap,
            "--rows",
            "0:200",
            "--report",
            report,
        )
        == 0
    )
    page.goto(report.as_uri())
    assert_whole_and_narrow(page)
    departures = int(page.inner_text("tr:nth-child(3) td:nth-child(4)"))
    assert page.locator("details").count() == departures > 0
    page.evaluate("document.querySelector('video').play()")
    wait_until(lambda: page.evaluate("document.querySelector('video').currentTime") > 0.3)
    assert page.evaluate("document.querySelector('video').duration") == pytest.approx(20, abs=0.5)


def test_the_lap_report_shows_each_departure_and_leaves_out_videos_that_do_not_fit(
    page, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("autopilot.reports.evaluation._MOST_VIDEO_BYTES", 1)
    straight = mean_model(tmp_path / f"{MARKUP}.h5", weights=(0, 0, 0))
    options = "--circuit", 0, "--speed", 30, "--perturb", "none", "fog", "--report"
    assert autopilot("lap", straight, *options) == 0
    page.goto((tmp_path / "laps.html").as_uri())
    assert_whole_and_narrow(page)
    departures = int(page.inner_text("tr:nth-child(2) td:nth-child(5)"))
    assert page.locator("details").count() == 2 * departures > 0
    expect(page.locator("summary").first).to_contain_text("bend")
    expect(page.get_by_alt_text("Departures against the weather")).to_be_visible()
    expect(page.locator("video")).to_have_count(1)
    expect(page.get_by_text("No video")).to_have_count(1)
