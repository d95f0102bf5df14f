"""Floor maps and placement's maps in rooms with partitions."""

from types import SimpleNamespace

import numpy as np
import pytest
import shapely

from beamroom.planning.spots import spots_for
from beamroom.scenario import edited
from beamroom.scenario.items import Item
from beamroom_gui.views.planning.floor_maps import MapChoice
from beamroom_gui.views.planning.placement_heat import placement_heat
from beamroom_gui.views.room.heat import is_level
from toy_things import VENUE


@pytest.mark.parametrize("item", [Item("irs"), Item("base_station")])
def test_a_placements_cells_keep_within_the_outline(item):
    spots = spots_for(VENUE, item)
    shading = np.arange(len(spots), dtype=float), "Utility"
    heat = placement_heat(SimpleNamespace(item=item, spots=spots, shading=shading, best=None), VENUE.geometry)
    overhead = heat.cells[is_level(heat.cells) & (heat.cells[:, 0, 2] > 0)]
    assert VENUE.geometry.covers(overhead).all()
    assert VENUE.geometry.covers(heat.cells.mean(1)).all()
    assert set(heat.values) == set(shading[0])
    if item.kind == "irs":  # both faces of the partition can be read from above
        strips = shapely.union_all(shapely.polygons(heat.cells[heat.cells[..., 2].max(1) == 0, :, :2]))
        assert shapely.contains_xy(strips, -5, [0.7, 1.3]).all()


@pytest.mark.slow
@pytest.mark.parametrize("user", ["flat"], indirect=True)
def test_a_floor_map_is_dropped_when_a_wall_is_added_and_comes_back_with_its_shadow(user):
    maps = user.window.maps

    def first_pass():
        with user.qtbot.waitSignal(maps.heat_changed, check_params_cb=bool, timeout=60_000) as shown:
            user.window.redraw()
        return shown.args[0].values

    user.keep_to_one_turn_and_band()
    maps.choose(MapChoice("snr"))
    before = first_pass()
    wall = {"from_m": (0, 9), "to_m": (10, 9), "material": "metal"}
    user.session.document.edit("", lambda scenario: edited(scenario, {"partitions": [wall]}))
    maps.keep_up()
    assert maps.shown is None
    assert first_pass()[-1].mean() < before[-1].mean() - 20
