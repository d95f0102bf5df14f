"""DXF files: their blocks, layers, units and faults, through the command and from Python."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from ezdxf import disassemble

from beamroom import InputError, import_plan, load_scenario
from beamroom.plans import names
from beamroom.plans.dxf_file import read_dxf
from beamroom_gui.launcher import main
from drawings import FLAT_EXTENT_M, FLAT_LENGTH_M, draw_faces, flat_file, new_drawing, saved

REAL_PLANS = Path(__file__).parents[4] / "shared" / "plans"


def test_blocks_land_where_ezdxf_explodes_them(tmp_path):
    document = new_drawing()
    document.blocks.new("inner", base_point=(1, 2)).add_line((1, 2), (4, 3))
    outer = document.blocks.new("outer")
    outer.add_blockref("inner", (5, 1), {"rotation": 30, "xscale": -2, "yscale": 2})
    space = document.modelspace()
    reference = space.add_blockref("outer", (10, 20), {"rotation": 70, "extrusion": (0, 0, -1), "layer": "A"})
    reference.set_scale(3).grid((2, 3), (7, 9))
    expected = [(*line.dxf.start.vec2, *line.dxf.end.vec2) for line in disassemble.recursive_decompose(space)]
    ((part, lines),) = read_dxf(saved(document, tmp_path)).parts.items()
    assert part == ("A", ("outer", "inner"), False) and len(lines) == 6
    assert np.sort(lines.reshape(-1, 4), axis=0) == pytest.approx(np.sort(expected, axis=0))


def test_mirrored_arcs_and_splines_are_straightened(tmp_path):
    document = new_drawing()
    document.modelspace().add_arc((5, 0), 2, 0, 90, dxfattribs={"extrusion": (0, 0, -1), "layer": "arc"})
    document.modelspace().add_spline([(0, 0), (2, 1), (4, 0)], dxfattribs={"layer": "spline"})
    arc, spline = read_dxf(saved(document, tmp_path)).parts.values()
    assert np.linalg.norm(arc - (-5, 0), axis=-1) == pytest.approx(2, abs=0.002)
    assert spline.max(axis=(0, 1)) == pytest.approx((4, 1), abs=0.01)


@pytest.mark.parametrize(("version", "form"), [("R2018", "bin"), ("R2000", "asc"), ("R2000", "bin")])
def test_binary_files_and_old_code_pages(tmp_path, version, form):
    document = new_drawing(version=version)
    document.encoding = "cp1251"
    draw_faces(document.modelspace(), layer="Стены")
    document.modelspace().add_line((0, 0), (30, 30), dxfattribs={"layer": "Прочее"})
    plan = import_plan(saved(document, tmp_path, fmt=form))
    assert ([part.layer for part in plan.taken], plan.extent_m) == (["Стены"], FLAT_EXTENT_M)


@pytest.mark.parametrize("name", ["A-WALL", "AußenWände", "MURS_EXT", "01 Muros", "Ściany", "Väggar", "墙体", "벽체"])
def test_names_of_walls(name):
    assert names.says(names.WALL, name) and not names.is_clutter(name)


@pytest.mark.parametrize("name", ["A-WALL-PATT", "Türen", "Wall dims", "Mobiliario", "A-GLAZ", "Wallpaper"])
def test_names_of_other_things(name):
    assert names.is_clutter(name) or not names.says(names.WALL, name)


def test_what_is_taken_and_of_which_material(tmp_path):
    document = new_drawing()
    space = document.modelspace()
    draw_faces(space)
    document.layers.add("Old walls").freeze()
    for y, layer in enumerate(["Old walls", "Glass walls", "Screens"], 1):
        space.add_line((1, y), (3, y), dxfattribs={"layer": layer})
    document.blocks.new("Door 90").add_line((0, 0), (0, 1))
    space.add_blockref("Door 90", (4, 5), {"layer": "WALLS"})
    space.add_text("Kitchen")
    path = saved(document, tmp_path)

    plan = import_plan(path)
    assert plan.account == ["Taken: Walls, Glass walls.", "Left: Old walls (hidden), Screens, Door 90 on Walls."]
    assert {each.material for each in plan.scenario.partitions} == {"plasterboard", "glass"}
    plan = import_plan(path, layers=["walls", "OLD WALLS"], materials={"old walls": "Wood", "": "brick"}, height_m=4)
    assert [part.name for part in plan.taken] == ["Walls", "Old walls"]
    assert {each.material for each in plan.scenario.partitions} == {"brick", "wood"}
    assert plan.scenario.geometry.height_m == 4
    assert import_plan(path, layers="walls", blocks="door 90").wall_length_m == pytest.approx(FLAT_LENGTH_M + 1)
    for options, words in [
        ({"layers": "wall"}, "no layer 'wall'.*Glass walls, Old walls, Screens, Walls"),
        ({"blocks": "x"}, "no block 'x'.*Door 90"),
        ({"materials": "cheese"}, "no material.*concrete"),
        ({"materials": {"Screens": "wood"}}, "not taken"),
        ({"unit": "mm", "width_m": 9}, "not both"),
        ({"width_m": float("nan")}, "--width-m"),
    ]:
        with pytest.raises(InputError, match=words):
            import_plan(path, **options)


def test_a_block_of_floor_tiles_is_left(tmp_path):
    document = new_drawing()
    draw_faces(document.blocks.new("A"), layer="0")
    tiles = document.blocks.new("B")
    for step in range(13):
        tiles.add_line((step, 0), (step, 12))
        tiles.add_line((0, step), (12, step))
    for name in "AB":
        document.modelspace().add_blockref(name, (0, 0))
    assert import_plan(saved(document, tmp_path)).account == ["Taken: A on layer 0.", "Left: B on layer 0."]


@pytest.mark.parametrize(
    ("stated", "real", "scale"),
    [(None, "m", 1), ("mm", "m", 1), ("mm", "in", 1 / 0.0254), ("m", "mm", 1000), ("in", "mm", 1000), ("m", "cm", 100)],
)
def test_a_missing_or_wrong_unit_is_asked_for(tmp_path, capsys, stated, real, scale):
    path, out = flat_file(tmp_path, stated, scale), tmp_path / "room.toml"
    with pytest.raises(SystemExit, match="2"):
        main(["import", str(path), "--out", str(out)])
    message = capsys.readouterr().err
    assert "--unit" in message and "--width-m" in message and "10.30 x 8.30 m" in message and not out.exists()
    assert import_plan(path, unit=real).extent_m == import_plan(path, width_m=10.3).extent_m == FLAT_EXTENT_M


def test_a_file_with_no_header_states_no_unit(tmp_path):
    lines = "".join(f"0\nLINE  \n10\n0\n20\n{y}\n11\n9\n21\n{y}\n" for y in (0, 7))
    (path := tmp_path / "bare.dxf").write_text(f"\ufeff0\nSECTION\n2\nENTITIES\n{lines}0\nENDSEC\n0\nEOF", "utf-8")
    with pytest.raises(InputError, match="does not say what its unit is"):
        import_plan(path)
    assert import_plan(path, unit="m").extent_m == (9, 7)


def test_the_command_writes_a_scenario_and_spares_an_edited_one(tmp_path, capsys):
    path, out = flat_file(tmp_path, "mm", 1000), tmp_path / "room.toml"
    for _ in range(2):
        with pytest.raises(SystemExit, match="0"):
            main(["import", str(path), "--out", str(out), "--material", "walls=brick", "--json"])
        report = json.loads(capsys.readouterr().out)
    assert (report["extent_m"], report["walls"], report["wall_length_m"]) == ([*FLAT_EXTENT_M], 8, FLAT_LENGTH_M)
    assert load_scenario(out) == import_plan(path, materials="brick").scenario
    assert str(tmp_path) not in out.read_text()
    out.write_text(out.read_text().replace("brick", "wood"))
    with pytest.raises(InputError, match="--force"):
        import_plan(path, out=out)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda text: b"", "file is empty"),
        (lambda text: b"AC1032\0\0\0", "DWG"),
        (lambda text: b"%PDF-1.7", "PDF"),
        (lambda text: b"x,y\n1,2\n", "no DXF"),
        (lambda text: text[:5000], "cut short"),
        (lambda text: text.replace(b"AcDbPolyline", b"AcDbPolyline\nnonsense"), "damaged"),
        (lambda text: text.replace(b"\n10.15\n", b"\nnan\n"), "not a number"),
        (lambda text: text.replace(b"ENTITIES\n", b"ENTITIES\n" + b"0\nLINE\n" * 160_000), "entities, and the limit"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, spoil, words):
    path = flat_file(tmp_path)
    path.write_bytes(spoil(path.read_bytes().replace(b"\r\n", b"\n")))
    with pytest.raises(InputError, match=f"plan.dxf: .*{words}"):
        import_plan(path)


def only_text(document):
    document.modelspace().add_text("To do")


def recursive(document):
    document.blocks.new("A").add_blockref("B", (0, 0))
    document.blocks.new("B").add_blockref("a", (0, 0))
    document.modelspace().add_blockref("A", (0, 0))


def bomb(document):
    document.blocks.new("0").add_line((0, 0), (1, 1))
    for level in range(1, 12):
        block = document.blocks.new(str(level))
        for x in range(10):
            block.add_blockref(str(level - 1), (x, 0))
    document.modelspace().add_blockref("11", (0, 0))


def array(side, document):
    document.blocks.new("A").add_line((0, 0), (1, 0))
    document.modelspace().add_blockref("A", (0, 0)).grid((side, side), (2, 2))


@pytest.mark.parametrize(
    ("draw", "words"),
    [
        (only_text, "empty.*only 1 text"),
        (recursive, "contains itself"),
        (bomb, "more lines than the limit"),
        (lambda document: array(30_000, document), "more lines than the limit"),
        (lambda document: array(65, document), "4,225 walls, and the limit is 4,096"),
    ],
)
def test_an_empty_or_oversized_drawing_is_refused(tmp_path, draw, words):
    draw(document := new_drawing())
    with pytest.raises(InputError, match=words):
        import_plan(saved(document, tmp_path))


def test_ezdxf_loads_on_first_use():
    check = "import sys, beamroom.cli, beamroom.api.plans; sys.exit('ezdxf' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


@pytest.mark.skipif(not REAL_PLANS.is_dir(), reason="the public plans are not here")
@pytest.mark.parametrize(
    ("name", "options", "extent_m", "drawn_m"),
    [
        ("apartment_inches", {}, (13.13, 7.45), 133.9),
        ("learning_center_archicad", {}, (70.2, 21.75), 1375),
        ("barcelona_r12_blocks", {"unit": "mm"}, (50.32, 21.32), 358),
        ("sansebastian_paper_scale", {"width_m": 85}, (85, 53.35), None),
    ],
)
def test_real_plans(name, options, extent_m, drawn_m):
    plan = import_plan(REAL_PLANS / f"{name}.dxf", **options)
    assert plan.extent_m == pytest.approx(extent_m, abs=0.011)
    assert drawn_m is None or plan.wall_length_m == pytest.approx(drawn_m / 2, rel=0.05)
