"""A scenario's radio standard: its defaults, what it refuses, and the user's own file."""

from importlib import resources

import pytest

from beamroom.common.errors import InputError
from beamroom.scenario import built_in_names, edited, from_toml, load_scenario, save_scenario, to_toml, validated
from beamroom.scenario.overlap import overlapping_panels

WIFI_6E = (resources.files("beamroom_assets") / "radios" / "wifi6e.toml").read_text("utf-8")


def band(scenario):
    return scenario.radio.carrier_ghz, scenario.radio.bandwidth_mhz, scenario.radio.power_dbm


@pytest.mark.parametrize(
    ("standard", "width", "top_mbps", "channels", "eirp_dbm"),
    [("wifi6e", 160, 2402, 7, 27), ("Wi-Fi 7", 320, 5765, 3, 30), ("802.11ad", 2160, 4620, 6, 40)],
)
def test_a_standard_has_its_published_figures(standard, width, top_mbps, channels, eirp_dbm):
    scenario = validated({"radio": {"standard": standard}})
    air = scenario.radio.air_interface
    assert (scenario.radio.bandwidth_mhz, scenario.channel_count) == (width, channels)
    assert (round(air.rates[-1].phy_mbps), round(air.eirp_dbm)) == (top_mbps, eirp_dbm)


def test_an_mcs_that_a_faster_one_makes_needless_is_left_out():
    rates = validated({"radio": {"standard": "802.11ad"}}).radio.air_interface.rates
    assert [rate.mcs for rate in rates] == [1, 2, 3, 4, 6, 7, 8, 9, 10, 11, 12]


def test_defaults_follow_the_standard_even_after_saving_and_back_again(tmp_path):
    arena = from_toml(to_toml(load_scenario("arena")), tmp_path)
    wifi = from_toml(to_toml(edited(arena, {"radio.standard": "wifi6e"})), tmp_path)
    assert band(wifi) == (6.1, 160, 23)
    assert wifi.radio.head_loss_db < arena.radio.head_loss_db
    assert band(edited(wifi, {"radio.standard": "802.11ad"})) == (60.48, 2160, 27)
    assert edited(wifi, {"radio.standard": "ideal"}) == arena


def test_what_was_chosen_is_kept_in_any_order():
    arena = load_scenario("arena")
    chosen, standard = {"radio.bandwidth_mhz": 80, "radio.power_dbm": 17}, {"radio.standard": "wifi7"}
    found = [
        edited(arena, chosen | standard),
        edited(arena, standard | chosen),
        edited(edited(arena, chosen), standard),
        edited(edited(arena, standard), chosen),
    ]
    assert {band(scenario) for scenario in found} == {(6.1, 80, 17)}
    assert band(edited(found[0], {"radio.standard": "802.11ad"})) == (60.48, 2160, 17)


def test_a_standard_can_be_typed_into_a_saved_file(tmp_path):
    text = to_toml(load_scenario("empty")).replace('standard = "ideal"', 'standard = "wifi7"')
    assert band(from_toml(text, tmp_path))[:2] == (6.1, 320)


@pytest.mark.parametrize("name", built_in_names())
def test_panels_still_fit_at_a_longer_wavelength(name):
    scenario = load_scenario(name)
    wifi = edited(scenario, {"radio.standard": "wifi6e"})
    assert not overlapping_panels(wifi)
    assert all(
        wifi.panel_size_m(new) >= scenario.panel_size_m(old) for old, new in zip(scenario.irs, wifi.irs, strict=True)
    )


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"radio.bandwidth_mhz": 320}, "radio.bandwidth_mhz: Wi-Fi 6E has widths of 20, 40, 80, 160 MHz, not 320"),
        ({"radio.bandwidth_mhz": 1000}, "20, 40, 80, 160"),
        ({"base_station.channel": 4, "radio.region": "EU"}, "base_station.channel: .* has channels 1 to 3, not 4"),
        ({"radio.carrier_ghz": 60}, "radio.carrier_ghz: Wi-Fi 6E has 5.15 to 7.125 GHz"),
        ({"radio.standard": "wifi8"}, "radio.standard: must be ideal, wifi6e, wifi7, 802.11ad, 802.11ay or FILE.toml"),
        ({"radio.standard": "absent.toml"}, "radio.standard: .*absent.toml: cannot read"),
    ],
)
def test_what_the_radio_lacks_is_refused(changes, words):
    with pytest.raises(InputError, match=words):
        edited(load_scenario("arena"), {"radio.standard": "wifi6e"} | changes)


def test_an_own_file_is_found_beside_the_scenario_and_stays_named_there(tmp_path):
    (tmp_path / "mine.toml").write_text(WIFI_6E.replace("bandwidth_mhz = 160", "bandwidth_mhz = 40"), "utf-8")
    (room := tmp_path / "room.toml").write_text('radio.standard = "mine.toml"  # ours\n')
    scenario = load_scenario(room)
    assert scenario.radio.bandwidth_mhz == 40
    save_scenario(edited(scenario, {"seed": 3}), room)
    assert '"mine.toml"  # ours' in room.read_text()
    assert "definition" not in room.read_text()

    carried = to_toml(scenario)
    (tmp_path / "mine.toml").unlink()
    assert str(tmp_path) not in carried
    assert from_toml(carried, tmp_path).radio.air_interface == scenario.radio.air_interface


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("streams = 2", "stream = 2", "stream: unknown key; did you mean streams"),
        ("sinr_db = 12", 'sinr_db = "12"', "mcs.1.sinr_db: must be a valid number"),
        ("preamble_us = 52", "", "exchange.preamble_us: is needed"),
        ("[59, 29, 14, 7]", "[59]", "regions.us.channels: should have a count for each of the 4 widths"),
        ("bandwidth_mhz = 160", "bandwidth_mhz = 100", "100 is not among the widths"),
        ("[exchange]", "[exchange", "not valid TOML"),
    ],
)
def test_a_mistake_in_an_own_file_is_named(tmp_path, old, new, words):
    (file := tmp_path / "mine.toml").write_text(WIFI_6E.replace(old, new), "utf-8")
    with pytest.raises(InputError, match=f"mine.toml: .*{words}"):
        validated({"radio": {"standard": str(file)}})
