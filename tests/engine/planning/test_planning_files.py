"""What `place` and `decide` write, what they leave alone, and where they never put a panel."""

import json
import shutil
import sys

import pytest

from beamroom import InputError, decide, load_scenario, open_scene, place
from beamroom.common.outputs import WouldReplace
from beamroom.planning import placement
from beamroom.planning.draws import Design
from beamroom.planning.report import save_report
from beamroom.planning.spots import spots_for
from beamroom.scenario import validated
from beamroom.scenario.items import Item
from beamroom.scenario.moving import moved
from beamroom.scenario.overlap import overlapping_panels
from beamroom.solvers.settings import Settings

ROOM = """# My hall
radio = { turns = 1, subbands = 1 }

[[users]]
position_m = [2, 2, 1.7]

[[irs]]
rows = 4
columns = 4
"""
QUESTION = ("--panels=", "--antennas=", "--draws=3")

pytestmark = pytest.mark.usefixtures("brief_searches")


@pytest.fixture
def room(tmp_path):
    (tmp_path / "hall.toml").write_text(ROOM)
    return tmp_path / "hall.toml"


def test_place_replaces_only_its_own_untouched_output(command, room, monkeypatch):
    out, project, copy = (room.with_name(name) for name in ("placed.toml", "pyproject.toml", "copy.toml"))
    project.write_text('[project]\nname = "mine"\n')
    shutil.copy(room, copy)
    first = place(room, out=out)
    assert load_scenario(out) == first.best
    status, printed, _ = command("place", room, "--what=base-station", "--out", out, "--json")
    assert status == 0
    assert json.loads(printed)["position_m"] == list(load_scenario(out).base_station.position_m)
    changed = room.with_name("changed.toml")
    changed.write_text("# Checked on site\n" + out.read_text())

    monkeypatch.setattr(placement, "search", None)  # a refusal comes before the work
    for source, target in ((room, project), (room, room), (room, copy), (room, changed), (out, out)):
        before = target.read_bytes()
        status, _, err = command("place", source, "--out", target)
        assert status == 2
        assert "--force" in err
        assert target.read_bytes() == before


def test_a_forced_placement_keeps_the_scenarios_comments_and_it_stays_the_users(command, room):
    status, printed, _ = command("place", room, "--out", room, "--force", "--json")
    assert status == 0
    assert json.loads(printed)["position_m"] == list(load_scenario(room).irs[0].position_m)
    assert room.read_text().startswith("# My hall")
    with pytest.raises(WouldReplace):
        place("empty", out=room)


@pytest.mark.slow
def test_decide_replaces_its_own_reports_and_nothing_else(command, room, monkeypatch):
    pdf = room.with_name("report.pdf")
    page = room.with_name("report.html")
    assert command("decide", room, *QUESTION, "--out", pdf)[0] == 0
    first = pdf.read_bytes()
    assert command("decide", room, *QUESTION, "--goal=55", "--out", pdf)[0] == 0
    assert pdf.read_bytes() != first
    assert "55% of the time" in page.read_text("utf-8")

    annotated = page.read_text("utf-8").replace("<footer>", "<p>Our notes on Beamroom</p><footer>")
    page.write_text(annotated, "utf-8")
    status, _, err = command("decide", room, *QUESTION, "--out", pdf, "--force")
    assert status == 0
    assert "report.html is left alone" in err
    assert page.read_text("utf-8") == annotated

    pdf.write_bytes(b"%PDF-1.4 a paper about Beamroom")
    with monkeypatch.context() as patch:
        patch.setattr("beamroom.planning.decision.decide", None)  # a refusal comes before the work
        assert [command("decide", room, "--out", path)[0] for path in (pdf, page)] == [2, 2]
    decide(room, out=page, force=True, panels=[], antennas=[], draws=3)
    assert "Our notes" not in page.read_text("utf-8")
    assert pdf.read_bytes() == b"%PDF-1.4 a paper about Beamroom"


@pytest.mark.slow
def test_what_a_planner_shares_names_no_folder_and_leads_with_the_headset(command, tmp_path):
    folder = tmp_path / "client-secret"
    folder.mkdir()
    (folder / "hall.toml").write_text(ROOM)
    (folder / "heads.csv").write_text("time_s,yaw_deg,pitch_deg\n" + "".join(f"{t},{9 * t},5\n" for t in range(9)))
    given = folder / "hall.toml", "--traces", folder / "heads.csv", "--json"
    placed = command("place", *given)[1]
    decided = command("decide", *given, *QUESTION, "--out", folder / "r.pdf")[1]
    page = (folder / "r.html").read_text("utf-8")
    assert "client-secret" not in placed + decided + page + (folder / "r.pdf").read_text("latin-1")
    for figures in (json.loads(placed)["best"], json.loads(decided)["options"][0]["realistic"]):
        assert next(iter(figures)) == "mean_headset_mbps"
        assert figures["headset_mbps"][0]["mean"] > 2 * figures["user_bitrate_mbps"][0]["mean"]
    assert "Worst headset (Mbps)" in page


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no limit on the size of a file")
def test_a_report_that_outgrows_a_file_size_limit_says_so(room):
    import resource

    found = decide(room, panels=[], antennas=[], draws=3)
    pdf = room.with_name("report.pdf")
    save_report(found, "hall", pdf)
    whole = pdf.read_bytes()
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(whole) // 2, usual[1]))
    try:
        with pytest.raises(InputError, match="file too large"):
            save_report(found, "hall", pdf)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert pdf.read_bytes() == whole


def test_no_search_tries_a_panel_over_another(monkeypatch):
    panels = [{"position_m": [0, 5, 2], "rows": 4, "columns": 4}, {"position_m": [5, 0, 2], "rows": 4, "columns": 4}]
    scenario = validated({"users": [{"position_m": [2, 2, 1.7]}], "irs": panels})
    spots = spots_for(scenario, Item("irs"))
    scenario = moved(scenario, Item("irs", 1), spots[7].centre, 0)
    tried = []
    scored = placement.scored

    def watched(designs, *arguments):
        tried.extend(design.scene.scenario for design in designs)
        return scored(designs, *arguments)

    monkeypatch.setattr(placement, "scored", watched)
    monkeypatch.setattr(placement, "points_beside", lambda *_: [spots[7].centre])
    *_, found = placement.search(Design(open_scene(scenario), Settings()), Item("irs"))
    assert len(found.spots) == len(spots) - 1
    assert not any(map(overlapping_panels, [*tried, found.best]))
    for plan in (place, decide):
        with pytest.raises(InputError, match="overlap"):
            plan(moved(scenario, Item("irs"), spots[7].centre, 0))


@pytest.mark.slow
def test_buying_the_panel_that_is_there_reuses_the_search_that_moves_it(room):
    found = decide(room, panels=[4], antennas=[], draws=2, prices={"4x4": 50})
    _, moving, station, buying = found.options
    assert (buying.name, buying.price, moving.price) == ("4x4 panel", 50, 0)
    assert buying.cells is moving.cells
    assert station.cells is not moving.cells
