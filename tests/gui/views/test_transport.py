import pytest

from beamroom_gui.views.tile_view import describe_tile


def test_the_toolbar_chooses_the_scheme_and_the_tiles_give_their_figures(user):
    user.choose(user.window.transport.choices["scheme"], "unicast")
    frame = user.settle()
    tile = int(frame.requests[0].argmax())
    assert f"Tile {tile + 1}: 0% of the common stream\nUser 1: {frame.solution.bitrate_mbps[0, tile]:g} Mbps" in (
        describe_tile(frame, tile)
    )
    pictures = []
    for mode in ("Viewers", "Bitrate", "Common share"):
        user.choose(user.window.tile_mode, mode)
        pictures.append(user.window.tiles.grab().toImage())
    assert pictures[0] != pictures[1] != pictures[2]


@pytest.mark.slow
def test_the_device_menu_uses_torch_for_each_slot_or_says_why_not(user, monkeypatch):
    user.keep_to_one_turn_and_band()
    device = user.window.transport.choices["device"]
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    user.choose(device, "cuda")
    user.qtbot.waitUntil(lambda: "CUDA is not available" in user.message, timeout=60_000)
    on_cpu = user.settle()
    assert device.currentText() == "auto"
    monkeypatch.setattr("beamroom.solvers.relaxation.batched.cuda_device", lambda: "cpu")
    user.choose(device, "cuda")
    assert user.settle().metrics.utility == pytest.approx(on_cpu.metrics.utility, rel=0.05)
    assert user.window.status.figures["time"].text.endswith("on CUDA")
