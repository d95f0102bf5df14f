"""The link budget of frames with turns and sub-bands."""

import numpy as np
import pytest

from beamroom import effective_channel, open_scene, problem_at
from beamroom.link_budget.band import band_gain, squint_db
from beamroom.link_budget.explanation import what_limits
from beamroom.link_budget.shortfall import Cause, shortfall_of
from beamroom.simulation.summary import figures_of_frame
from rooms import room
from round_robin import round_robin

WIDE = {"radio.subbands": 8, "radio.turns": 8}
SCREEN = {"centre_m": (30, 21, 1.75), "size_m": (0.1, 38, 3.5)}


def by_a_long_panel(columns, **radio):
    """The base station and the user are far off on one side of the panel, and a screen stands between them."""
    panel = {"position_m": (2, 0, 2), "rows": 64, "columns": columns}
    places = {"users": [(40, 2, 2)], "station": (28, 21, 2), "size": (45, 40, 3.5)}
    return open_scene(room(**places, irs=[panel], obstacles=[SCREEN], turns=2, **radio))


def test_a_panel_squints_as_a_uniform_array_does():
    columns = 200
    found = squint_db(problem_at(by_a_long_panel(columns, subbands=5)), 0)
    sines = sum(x / np.hypot(x, y) for x, y in ((38, 2), (26, 21)))  # of the two ends' angles from the normal
    step = np.pi * sines * np.array([-400, -200, 0, 200, 400]) / 60e3  # from one column to the next
    array_factor = np.sinc(columns * step / (2 * np.pi)) / np.sinc(step / (2 * np.pi))
    assert found == pytest.approx(-20 * np.log10(np.abs(array_factor)), abs=0.1)
    assert found[0] > 10


def test_squint_accounts_for_what_a_wide_band_loses():
    wide, narrow = (
        round_robin(by_a_long_panel(600, subbands=9, power_dbm=power_dbm, bandwidth_mhz=bandwidth_mhz))
        for power_dbm, bandwidth_mhz in ((50, 1000), (30, 10))
    )
    assert shortfall_of(wide, 0).losses_db[Cause.SQUINT] > 6
    assert shortfall_of(narrow, 0).losses_db[Cause.SQUINT] < 0.1
    assert shortfall_of(wide, 0).fair_snr_db == pytest.approx(10 * np.log10(wide.metrics.private_sinr[0]), abs=0.5)


@pytest.mark.parametrize(("turn", "shown"), [(None, 2), (4, 4)])
def test_gain_across_the_band_is_the_channels_at_a_turns_phases(turn, shown):
    frame = round_robin(open_scene("arena", WIDE))
    problem = problem_at(frame.scene)
    found = band_gain(frame, 2, turn)
    channel = effective_channel(problem, frame.solution.phases[shown])[:, 2]
    assert found.offsets_mhz.tolist() == np.arange(-437.5, 500, 125).tolist()
    assert 10 ** (found.total_db / 10) == pytest.approx((np.abs(channel) ** 2).mean(1), rel=1e-5, abs=0)
    assert 10 ** (found.room_db / 10) == pytest.approx((np.abs(problem.direct[:, 2]) ** 2).mean(1), rel=1e-5, abs=0)
    is_aimed = abs(found.irs_db[4] - frame.links.irs_db[2]) < 0.5
    assert is_aimed == (shown == 2)


def test_one_path_is_flat_at_the_budgets_gain():
    frame = round_robin(open_scene(room([(2, 1, 1.5)], turns=2, subbands=4)))
    found = band_gain(frame, 0)
    assert found.total_db == pytest.approx(frame.links.direct_db[0], abs=1e-4)
    assert (found.irs_db == -np.inf).all()


def test_the_cap_binds_on_one_who_reaches_it_in_their_own_turn():
    capped, free = (round_robin(open_scene("arena", WIDE | {"radio.rate_cap": cap})) for cap in (4, 40))
    assert shortfall_of(capped, 1).factors[Cause.RATE_CAP] > 1.5
    assert Cause.RATE_CAP not in shortfall_of(free, 1).factors


def test_a_frame_with_turns_has_figures_and_words_for_everyone():
    frame = round_robin(open_scene("arena", WIDE))
    figures = figures_of_frame(frame)
    assert (figures["turns"], figures["served"], figures["common_rate"]) == (6, 1, 0)
    assert all(what_limits(frame, user).startswith("Limited by") for user in range(6))
