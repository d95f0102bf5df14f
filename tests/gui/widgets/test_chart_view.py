import pyqtgraph as pg
import pytest

from beamroom.model.estimate import Estimate
from beamroom.model.metrics import FRACTION
from beamroom.plotting.chart import Chart, Point
from beamroom_gui.widgets.chart_view import ChartView


@pytest.mark.parametrize("lying", [False, True])
def test_an_error_bar_on_a_share_stops_at_one(qtbot, lying):
    served = Estimate.of([1, 1, 1, 0.5], FRACTION)
    qtbot.addWidget(view := ChartView())
    view.show_chart(Chart("" if lying else "Power", "Users served", {"rs": [Point(1, served)]}, bars=lying))
    (bar,) = (item for item in view.plot.getPlotItem().items if isinstance(item, pg.ErrorBarItem))
    bar.drawPath()
    box = bar.path.boundingRect()
    ends = (box.left(), box.right()) if lying else (box.top(), box.bottom())
    assert ends == pytest.approx((served.low, 1))
