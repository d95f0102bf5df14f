"""The tracer against closed forms, and against a plain image method that tries every sequence of rectangles."""

from itertools import pairwise, product

import numpy as np
import pytest

from beamroom import links, problem_at
from beamroom.benchmarks.plans import office_plan
from beamroom.channels.physical import images
from beamroom.channels.physical.materials import complex_permittivity
from beamroom.channels.physical.model import path_gain_db
from beamroom.channels.physical.slabs import coefficients
from beamroom.channels.physical.surfaces import surfaces_and_images
from beamroom.scenario import edited, validated
from rooms import ANECHOIC, room


def test_a_thick_slab_gives_fresnels_coefficients():
    thick = 1e9
    assert coefficients(4 - 1e-6j, thick, 1.0, True) == pytest.approx((-1 / 3, 1 / 3), abs=1e-6)
    assert coefficients(4 - 1e-6j, thick, np.cos(np.arctan(2)), True)[1] == pytest.approx(0, abs=1e-6)  # Brewster
    assert coefficients(complex_permittivity("concrete", 60), thick, 1e-6, True)[0] == pytest.approx(-1, abs=1e-4)
    assert complex_permittivity("concrete", 60) == pytest.approx(5.24 - 0.3405j, abs=1e-3)


def test_a_lossless_slab_keeps_all_the_power_and_at_half_a_wave_reflects_none():
    for depth, cosine in np.random.default_rng(0).random((50, 2)) * (30, 1):
        reflected, passed = (np.abs(coefficients(6 + 0j, depth, cosine, reflects)) for reflects in (True, False))
        np.testing.assert_allclose(reflected**2 + passed**2, 1)
    assert coefficients(4 + 0j, np.pi / 2, 1.0, True) == pytest.approx((0, 0), abs=1e-12)


def rectangles_of(scenario):
    """Each surface as its corner, its two edges, its slab, and whether rays pass through it."""
    geometry = scenario.geometry
    width, depth, height = geometry.size_m
    found = [
        ((0, 0, 0), (width, 0, 0), (0, depth, 0), geometry.floor_slab, False),
        ((0, 0, height), (width, 0, 0), (0, depth, 0), geometry.ceiling_slab, False),
    ]
    for face, wall, _ in geometry.pieces:
        first, second, _, last = face.corners
        if face.slab:
            found.append((first, second - first, last - first, face.slab, wall >= len(geometry.walls)))
    for obstacle in scenario.obstacles:
        edges = obstacle.cuboid.edges
        for axis, side in product(range(3), (0, 1)):
            corner = obstacle.centre_m - edges.sum(0) / 2 + side * edges[axis]
            found.append((corner, edges[axis - 1], edges[axis - 2], obstacle.slab, True))
    corners, first_edges, second_edges, slabs, transmits = zip(*found, strict=True)
    return np.array(corners, float), np.array([first_edges, second_edges], float), slabs, transmits


def plain_channel(scenario, receiver):
    """The sum of the paths, and of their powers, with a Jones matrix for each surface."""
    corners, edges, slabs, transmits = rectangles_of(scenario)
    normals = np.cross(*edges)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    wavelength = scenario.radio.wavelength_m
    station = np.array(scenario.base_station.position_m)

    def crossings(start, end):
        with np.errstate(divide="ignore", invalid="ignore"):
            at = np.vecdot(corners - start, normals) / (normals @ (end - start))
            within = np.vecdot(start + at[:, None] * (end - start) - corners, edges) / np.vecdot(edges, edges)
        return at, (at > 1e-9) & (at < 1 - 1e-9) & (np.abs(within - 0.5) < 0.5).all(0)

    def jones(surface, arriving, leaving):
        eta = complex_permittivity(slabs[surface].material, scenario.radio.carrier_ghz)
        cosine = abs(arriving @ normals[surface])
        s = np.sqrt(eta - 1 + cosine**2)
        e = np.exp(-2j * np.pi * slabs[surface].thickness_m * s / wavelength)
        r = np.array([(cosine - s) / (cosine + s), (eta * cosine - s) / (eta * cosine + s)])
        te, tm = ((1 - r**2) * e if arriving is leaving else r * (1 - e**2)) / (1 - r**2 * e**2)
        across = np.cross(arriving, normals[surface])
        across /= np.linalg.norm(across)
        return te * np.outer(across, across) + tm * np.outer(np.cross(across, leaving), np.cross(across, arriving))

    def zenith(direction):
        theta, phi = np.arccos(direction[2]), np.arctan2(direction[1], direction[0])
        return np.array([np.cos(theta) * np.cos(phi), np.cos(theta) * np.sin(phi), -np.sin(theta)])

    def gain(sequence):
        sources = [station]
        for surface in sequence:
            sources.append(sources[-1] - 2 * ((sources[-1] - corners[surface]) @ normals[surface]) * normals[surface])
        points = [receiver]
        for surface, source in zip(sequence[::-1], sources[::-1], strict=False):
            at, is_met = crossings(points[0], source)
            if not is_met[surface]:
                return 0
            points.insert(0, points[0] + at[surface] * (source - points[0]))
        points.insert(0, station)
        just_before = [point + 1e-6 * (before - point) for before, point in pairwise(points[:-1])]
        if any(box.cuboid.depth_m(point) > 0 for box in scenario.obstacles for point in just_before):
            return 0  # an obstacle's faces reflect on the outside alone
        directions = [step / np.linalg.norm(step) for step in np.diff(points, axis=0)]
        field = zenith(directions[0])
        for leg, direction in enumerate(directions):
            at, is_met = crossings(points[leg], points[leg + 1])
            for surface in sorted(np.flatnonzero(is_met), key=at.__getitem__):
                field = transmits[surface] * jones(surface, direction, direction) @ field
            if leg < len(sequence):
                field = jones(sequence[leg], direction, directions[leg + 1]) @ field
        length = np.linalg.norm(sources[-1] - receiver)
        return (
            field @ zenith(directions[-1]) * np.exp(-2j * np.pi * length / wavelength) * wavelength / 4 / np.pi / length
        )

    orders = range(scenario.radio.bounces + 1)
    gains = np.array([gain(sequence) for order in orders for sequence in product(range(len(corners)), repeat=order)])
    return gains.sum(), 10 * np.log10(np.sum(np.abs(gains) ** 2))


def furnished(seed, carrier_ghz, bounces):
    random = np.random.default_rng(seed)
    scenario = {
        "room": {"outline_m": [[0, 0], [9, 0], [10, 4], [5, 4.5], [4, 8], [0, 8]], "height_m": 3, "walls": "glass"},
        "radio": {"carrier_ghz": carrier_ghz, "bounces": bounces, "diffraction": False, "subbands": 1},
        "base_station": {"position_m": [*random.uniform(0.5, 2, 2), 2.6], "antennas": 1},
        "partitions": [{"from_m": [2.5, 6], "to_m": [3.5, 2.5], "top_m": 2.2, "material": "wood"}],
    }
    scenario["radio"] |= {"diffuse_db": -300, "head_loss_db": 0}
    if bounces < 3:
        scenario["partitions"].append({"from_m": [6, 0], "to_m": [6, 3.5]})
        scenario["openings"] = [{"from_m": [6, 1], "to_m": [6, 2], "kind": "window"}]
        table = {"centre_m": [4.6, 1.7, 0.9], "size_m": [1.6, 1, 0.5], "material": "wood", "thickness_m": 0.01}
        scenario["obstacles"] = [table | {"angle_deg": random.uniform(0, 180)}]
    return validated(scenario), [*random.uniform((6.5, 0.3, 0.4), (8.7, 3.7, 2), (2, 3)).tolist(), [1.3, 7.1, 1.2]]


@pytest.mark.parametrize(("seed", "carrier_ghz", "bounces"), [(0, 60, 2), (1, 5, 2), (2, 28, 1), (3, 60, 3)])
def test_a_furnished_room_equals_the_plain_image_method_in_power_and_phase(seed, carrier_ghz, bounces):
    scenario, points = furnished(seed, carrier_ghz, bounces)
    for point, gain_db in zip(points, path_gain_db(scenario, points), strict=True):
        channel, expected_db = plain_channel(scenario, np.array(point))
        assert gain_db == pytest.approx(expected_db, abs=0.01)
        found = problem_at(edited(scenario, {"users": [{"position_m": point, "zone_m": 0}]})).direct.conj()[0, 0]
        assert abs(found - channel) < 0.02 * 10 ** (expected_db / 20)


@pytest.mark.parametrize("diffraction", [False, True])
def test_gain_is_reciprocal_and_outlasts_turning_and_moving_the_building(diffraction):
    scenario, points = furnished(4, 60, 2)
    scenario = edited(scenario, {"radio.diffraction": diffraction})
    station = scenario.base_station.position_m
    gains = path_gain_db(scenario, points)
    back = [path_gain_db(edited(scenario, {"base_station.position_m": point}), [station])[0] for point in points]
    np.testing.assert_allclose(back, gains, atol=0.05)

    def moved(point):
        place = complex(*point[:2]) * np.exp(1j * np.radians(37)) - 500 + 20j
        return [place.real, place.imag, *point[2:]]

    changes = {"room.outline_m": list(map(moved, scenario.room.outline_m)), "base_station.position_m": moved(station)}
    changes |= {
        "users": [{"position_m": moved(station)}],
        "obstacles.0.angle_deg": scenario.obstacles[0].angle_deg + 37,
    }
    changes["obstacles.0.centre_m"] = moved(scenario.obstacles[0].centre_m)
    for table, end in product(("partitions", "openings"), ("from_m", "to_m")):
        changes |= {f"{table}.{n}.{end}": moved(getattr(each, end)) for n, each in enumerate(getattr(scenario, table))}
    np.testing.assert_allclose(path_gain_db(edited(scenario, changes), list(map(moved, points))), gains, atol=0.01)


def test_a_ray_into_a_corner_or_along_a_seam_counts_once():
    scenario = room([(2, 2, 1)], (1, 1, 2), size=(6, 6, 3), surfaces=dict.fromkeys(ANECHOIC, "metal"), bounces=3)
    exact, beside = path_gain_db(scenario, [(2, 2, 1), (2.003, 2.001, 1.002)])
    assert exact == pytest.approx(beside, abs=0.03)


@pytest.mark.parametrize("place", [(0, 3, 2), (0, 0, 3), (7.5, 3, 2)], ids=["wall", "corner", "slanted wall"])
def test_a_station_on_a_wall_sees_the_room(place):
    outline = {"outline_m": [[0, 0], [9, 0], [6, 6], [0, 6]], "height_m": 3, **ANECHOIC}
    scenario = validated({"room": outline, "base_station": {"position_m": place}, "users": [{"position_m": (3, 2, 1)}]})
    assert links(edited(scenario, {"users.0.zone_m": 0}))[0]["shadow_db"] == pytest.approx(0)


def test_both_hops_of_a_panel_pass_through_a_partition_and_a_ceiling_panel_faces_down():
    bare = room([(7, 5, 1.5)], (7, 5.001, 1.5), irs=[{"position_m": (0, 5, 1.5)}])
    screened = edited(bare, {"partitions": [{"from_m": (3, 0), "to_m": (3, 10), "material": "glass"}]})
    depth = 2 * np.pi * 0.01 / bare.radio.wavelength_m
    one_way_db = 20 * np.log10(abs(coefficients(complex_permittivity("glass", 60), depth, 1.0, False)[0]))
    assert links(screened)[0]["irs_db"] - links(bare)[0]["irs_db"] == pytest.approx(2 * one_way_db, abs=0.01)

    hanging = room([(5, 5, 1.5)], (5.001, 5, 0.5), irs=[{"position_m": (5, 5, 3.5), "rows": 8, "columns": 8}])
    area = (bare.radio.wavelength_m / 2) ** 2
    hanging = edited(hanging, {"base_station.position_m": (5, 9, 0.5)})
    expected = 64 * area / (4 * np.pi) * np.sqrt(3 / 5) / (2 * 5)
    assert links(hanging)[0]["irs_db"] == pytest.approx(20 * np.log10(expected), abs=0.01)


def test_an_array_has_the_shape_and_direction_that_is_set():
    def steps(**array):
        scenario = room([(9.5, 5, 2)], (0.5, 5, 2), antennas=4)
        direct = problem_at(edited(scenario, {f"base_station.{key}": value for key, value in array.items()})).direct[0]
        return np.abs(np.angle(direct[1:] / direct[:-1])) / np.pi

    np.testing.assert_allclose(steps(rows=1), 1, atol=0.01)  # end on
    np.testing.assert_allclose(steps(rows=1, facing_deg=(0, 0)), 0, atol=0.01)  # broadside
    np.testing.assert_allclose(steps(rows=1, facing_deg=(30, 0)), 0.5, atol=0.01)
    np.testing.assert_allclose(steps(rows=4), 0, atol=0.01)


def test_images_are_kept_between_slots_and_are_bounded_in_a_large_plan(monkeypatch):
    plan = office_plan(120)
    station = plan.base_station.position_m
    kept = surfaces_and_images(plan, station)[1]
    assert surfaces_and_images(edited(plan, {"users.0.zone_m": 0}), station)[1] is kept

    plan = edited(plan, {"radio.bounces": 3})
    points = [user.position_m for user in plan.users]
    whole = path_gain_db(plan, points)
    monkeypatch.setattr(images, "MOST_IMAGES", 3 * len(kept))
    plan = edited(plan, {"room.floor": "concrete"})  # which is traced afresh
    assert len(surfaces_and_images(plan, station)[1]) < 3.1 * len(kept)
    np.testing.assert_allclose(path_gain_db(plan, points), whole, atol=0.1)
