import json

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from beamroom_gui.tools.studies.twin_views import RIS


@pytest.fixture
def opened(user):
    """Opens a study from its menu, and returns it with a driver whose events go to that window."""

    def open_study(name):
        user.window.menus.actions[name].trigger()
        window = user.tool(name)
        assert QTest.qWaitForWindowExposed(window)
        window.activateWindow()
        assert QTest.qWaitForWindowActive(window)
        driver = type(user)(user.qtbot, window)
        driver.settle = lambda: user.qtbot.waitUntil(lambda: window.settled and not window.job.running, timeout=60_000)
        driver.settle()
        return window, driver

    return open_study


def drag(driver, plan, handle, place, release=True):
    driver.drag(plan, *(plan.pixel(at).toTuple() for at in (plan.handles[handle], place)), release=release)


@pytest.mark.slow
def test_dragging_the_irs_away_raises_the_power_and_escape_puts_it_back(opened):
    window, driver = opened("powered-irs")
    near = window.here
    words = window.readouts[0].text
    assert window.power.chart.series.keys() >= {"search", "od-ddpg"}
    drag(driver, window.plan, "irs", (12, 2), release=False)
    driver.settle()
    assert window.system.irs_m == pytest.approx((12, 2), abs=0.1)
    assert window.here.estimate("od-ddpg").mean > near.estimate("od-ddpg").mean + 8
    assert window.here.estimate("od-ddpg", "rho").mean < near.estimate("od-ddpg", "rho").mean
    QTest.keyClick(window.plan, Qt.Key_Escape)
    driver.release()
    driver.settle()
    assert window.system.irs_m == (2, 1)
    assert window.readouts[0].text == words

    driver.enter(window.settings.editors["elements"][0], "0")
    assert "elements: must be" in window.job.words.text()
    assert window.settings.editors["elements"][0].value() == 32


@pytest.mark.slow
def test_requests_fill_the_caches_and_a_larger_cache_hits_more(opened, user, dataset):
    window, driver = opened("edge-caching")
    user.qtbot.waitUntil(lambda: window.served > 0)
    QTest.mouseClick(window.step_button, Qt.LeftButton)
    assert f"Request {window.served}:" in window.words.text
    assert not window.timer.isActive()

    def hit_rate():
        window.advance(900)
        return np.mean([point.estimate.mean for point in window.charts["hit_rate"].chart.series["fdrl-cba"][-3:]])

    small = hit_rate()
    assert max(map(len, window.view.stream.caches.held.values())) == 10
    driver.enter(window.settings.editors["cache_chunks"][0], "25")
    driver.settle()
    assert hit_rate() > small + 0.1

    driver.choose(window.settings.editors["viewing"][0], "traces")
    driver.settle()
    assert "synthetic" in window.job.words.text()
    user.drop(dataset)
    driver.settle()
    assert "nasrabadi2019" in window.job.words.text()
    driver.choose(window.presets, "region")
    driver.settle()
    assert len(window.view.stream.region.heads) == 3
    assert not window.grab().isNull()


@pytest.mark.slow
def test_users_and_the_ris_move_scenes_step_and_results_export(opened, tmp_path):
    window, driver = opened("digital-twin")

    def upload_s(user):
        driver.settle()
        return window.bars.outcome.upload_s[0, :, user].mean()

    drag(driver, window.plan, 3, (95, 20))
    far = upload_s(3)
    drag(driver, window.plan, 3, (10, 10))
    assert upload_s(3) < 0.8 * far
    shadowed = upload_s(0)
    drag(driver, window.plan, RIS, (100, 5))
    assert upload_s(0) > shadowed
    weights = window.scene.weights
    QTest.mouseClick(window.next_button, Qt.LeftButton)
    assert window.title.text() == "Scene 2"
    assert not np.allclose(window.scene.weights, weights)

    driver.enter(window.settings.editors["held_out_scenes"][0], "2")
    driver.enter(window.settings.editors["users"][0], "4")
    driver.settle()
    assert "learners are left out" in window.remark.text()
    (tmp_path / "digital-twin").write_text("mine")
    window.export(tmp_path)
    driver.settle()
    assert json.loads((tmp_path / "digital-twin-2" / "report.json").read_text())["settings"]["users"] == 4
    assert (tmp_path / "digital-twin-2" / "latency.pdf").stat().st_size
    window.open_model(tmp_path / "digital-twin")
    assert "not a safetensors file" in window.job.words.text()
