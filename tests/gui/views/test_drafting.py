import numpy as np
import pytest
from PIL import Image, ImageDraw
from PySide6.QtCore import Qt

from beamroom.common.errors import InputError
from beamroom.scenario.items import Item
from beamroom.scenario.parts import Part
from beamroom_gui.views.drafting.lengths import typed_length_m
from beamroom_gui.views.drafting.plan_picture import read_plan_picture
from beamroom_gui.views.drafting.snapping import Pointer, right_angles, snapped

flat = pytest.mark.parametrize("user", ["flat"], indirect=True)


def plan(mode="RGB", paper="white", ink="black"):
    """It is 400 by 200 pixels, and has ink in its top left quarter only."""
    image = Image.new(mode, (400, 200), paper)
    ImageDraw.Draw(image).rectangle((20, 20, 150, 80), ink)
    return image


def inked_quarters(picture):
    copy = picture.copies[0]
    spots = [(x, y) for y in (1, 3) for x in (1, 3)]
    return [copy.pixelColor(copy.width() * x // 4, copy.height() * y // 4).alpha() > 200 for x, y in spots]


@pytest.mark.parametrize(
    ("text", "metres"),
    [("3,5", 3.5), (".5 m", 0.5), ("350CM", 3.5), ("11'6\"", 3.5052), ("10ft", 3.048), ("0", None), ("1e9", None)],
)
def test_lengths_are_typed_in_any_usual_way(text, metres):
    assert typed_length_m(text) == pytest.approx(metres)


@pytest.mark.parametrize(
    ("point", "snaps", "lands"),
    [
        ((0.1, 4.9), True, (0.03, 5.01)),  # a corner
        ((0.1, 2.13), True, (0.03, 2.07)),  # where a right angle meets a wall
        ((0.1, 3.33), True, (0.03, 3.3)),  # a wall
        ((5.04, 2.13), True, (5.02, 2.07)),  # a right angle, and a round length
        ((5.04, 3.33), True, (5.0, 3.3)),  # the grid
        ((0.1, 4.9), False, (0.1, 4.9)),
    ],
)
def test_snapping(point, snaps, lands):
    walls = np.array([[(0.03, 0), (0.03, 5.01)]])
    snap = snapped(Pointer(np.array(point), 0.03, snaps), walls, right_angles(np.array((3.02, 2.07))))
    assert snap.point == pytest.approx(lands)


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("plain.png", plan()),
        ("blueprint.jpg", plan(paper="navy", ink="white")),
        ("clear.png", plan("RGBA", (0, 0, 0, 0))),
        ("deep.png", plan("I;16", 60_000, 9_000)),
        ("print.jpg", plan().convert("CMYK")),
        ("sheet.pdf", plan()),
    ],
)
def test_a_picture_is_read_as_its_ink(tmp_path, name, image):
    image.save(tmp_path / name)
    picture = read_plan_picture(tmp_path / name)
    assert (picture.aspect, inked_quarters(picture)) == (2, [True, False, False, False])


def test_a_photo_is_turned_upright_and_a_pdf_has_pages(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # a quarter turn clockwise
    plan().save(tmp_path / "photo.jpg", exif=exif)
    assert inked_quarters(read_plan_picture(tmp_path / "photo.jpg")) == [False, True, False, False]
    plan().save(tmp_path / "set.pdf", save_all=True, append_images=[plan().rotate(180)])
    second = read_plan_picture(tmp_path / "set.pdf", 2)
    assert (second.pages, inked_quarters(second)) == (2, [False, False, False, True])
    with pytest.raises(InputError, match="no page 3"):
        read_plan_picture(tmp_path / "set.pdf", 3)


def test_a_bad_picture_is_named(tmp_path, monkeypatch):
    for name in ("cut.png", "cut.pdf"):
        plan().save(tmp_path / name)
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:200])
    (tmp_path / "words.png").write_text("words")
    plan(ink="white").save(tmp_path / "blank.png")
    plan().resize((800, 400)).save(tmp_path / "huge.png")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100_000)
    causes = {"cut.png": "damaged", "cut.pdf": "damaged", "words.png": "not a PNG", "blank.png": "is blank"}
    for name, cause in (causes | {"huge.png": "too large", "gone.png": "cannot read"}).items():
        with pytest.raises(InputError, match=f"^{name}: .*{cause}"):
            read_plan_picture(tmp_path / name)


def click(user, *places):
    for place in places:
        user.click(user.window.room.canvas, user.floor_pixel(*place))
        user.window.redraw()


def drag(user, start, end, release=True):
    user.drag(user.window.room.canvas, user.floor_pixel(*start), user.floor_pixel(*end), release=release)
    user.window.redraw()


def labels(user):
    return [step.label for step in user.session.document.past]


def take_up(user, key):
    user.key(key)
    user.window.redraw()
    user.qtbot.wait(20)
    user.window.redraw()


@pytest.mark.slow
def test_walls_and_doors_are_drawn_and_moved_in_one_step_each(user):
    document, canvas = user.session.document, user.window.room.canvas
    user.keep_to_one_turn_and_band()
    take_up(user, Qt.Key_W)
    assert user.window.room.camera.is_plan
    click(user, (10, 5), (7, 5.05), (6, 3))
    user.key(Qt.Key_Backspace)
    user.move(canvas, user.floor_pixel(7.05, 6))
    user.type("4.25")
    assert "4.25" in user.window.room.drafting.hint
    user.key(Qt.Key_Return)
    user.key(Qt.Key_Escape)
    ends = [(each.from_m, each.to_m) for each in document.scenario.partitions]
    assert ends == [((10, 5), (7, 5)), ((7, 5), (7, 9.25))]

    take_up(user, Qt.Key_D)
    click(user, (9, 5.1))
    take_up(user, Qt.Key_V)
    drag(user, (7.7, 5), (7.7, 4.5))
    assert (document.scenario.openings[0].from_m, document.scenario.partitions[1].from_m) == ((9.45, 4.5), (7, 4.5))
    user.double_click(canvas, user.floor_pixel(9, 4.5))
    assert document.scenario.openings[0].open
    assert labels(user)[1:] == ["Draw walls", "Add a door", "Move Partition 1", "Open Opening 1"]

    before = document.scenario
    drag(user, (1, 10), (1, 6), release=False)
    assert document.scenario.room.size_m == (10, 6, 3.5)
    user.key(Qt.Key_Escape)
    user.release()
    assert document.scenario is before
    click(user, (7.7, 4.5))
    user.key(Qt.Key_Delete)
    assert (len(document.scenario.partitions), document.scenario.openings) == (1, ())


@flat
def test_a_dropped_picture_is_scaled_and_traced(user, tmp_path):
    document = user.session.document
    user.keep_to_one_turn_and_band()
    plan().save(tmp_path / "plan.png")
    user.drop(tmp_path / "plan.png")
    assert document.scenario.backdrop.width_m == 20
    assert user.floor_pixel(20, 0)[0] < user.window.room.canvas.width()
    click(user, (2, 2), (18, 2))
    user.type("32")
    take_up(user, Qt.Key_Return)
    assert document.scenario.backdrop.width_m == pytest.approx(40, rel=0.01)
    click(user, (2, 2), (30, 2), (30, 10), (12, 10), (12, 18), (2, 18), (2, 2))
    assert document.scenario.room.outline_m == ((2, 2), (30, 2), (30, 10), (12, 10), (12, 18), (2, 18))
    assert labels(user)[1:] == ["Add a picture", "Scale the picture", "Draw the outline"]

    user.window.files.save_as(tmp_path / "traced.toml")
    (tmp_path / "plan.png").unlink()
    user.drop(tmp_path / "traced.toml")
    user.settle()
    assert user.message.startswith("The room is shown without its picture. plan.png: cannot read")
    assert not user.session.notices.current.is_problem


@flat
def test_the_inspector_edits_the_building(user):
    document, inspector = user.session.document, user.window.inspector

    def editors(subject):
        user.session.selection.select(subject)
        user.window.redraw()
        return inspector.form.editors

    partitions = [{"from_m": [1 + n / 10, 9], "to_m": [1 + n / 10, 10]} for n in range(30)]
    rows = inspector.list.count()
    user.edit({"radio.turns": 1, "partitions": partitions, "openings": [{"from_m": [0, 4], "to_m": [0, 5]}]})
    assert inspector.list.count() == rows + 2
    editors(Part("partitions"))
    user.enter(inspector.stepper.number, "30")
    assert user.session.selection.part == Part("partitions", 29)

    user.enter(editors(Part("walls", 1))["thickness_m"][0], "0.3")
    assert [slab.thickness_m for slab in document.scenario.geometry.wall_slabs] == [0.0125, 0.3, 0.0125, 0.0125]
    (thickness,) = editors("room")["walls_thickness_m"]
    assert (thickness.text(), thickness.lineEdit().placeholderText()) == ("", "mixed")
    user.enter(thickness, "0.1")
    assert {slab.thickness_m for slab in document.scenario.geometry.wall_slabs} == {0.1}

    user.enter(editors(Part("openings"))["width_m"][0], "2")
    assert document.scenario.geometry.openings[0].length_m == 2
    user.enter(editors(Part("corners", 4))["position_m"][0], "12")
    user.enter(editors("room")["height_m"][0], "4")
    assert (document.scenario.room.outline_m[2], document.scenario.room.height_m) == ((12, 10), 4)

    user.enter(editors(Part("partitions", 2))["bottom_m"][0], "9")
    assert user.message == "Partition 3: its top, at 4 m, is not above its bottom"

    assert {"rows", "columns"} <= editors(Item("irs")).keys()
    inspector.form.switches["facing_deg"].click()
    user.enter(editors(Item("irs"))["facing_deg"][0], "60")
    assert document.scenario.irs[0].facing_deg == (60, 0)
