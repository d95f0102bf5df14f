"""Watch requests stream through the cluster, under two methods that get the same requests."""

from collections import deque
from collections.abc import Callable
from itertools import zip_longest
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout

from beamroom.papers.studies.definition import HELD_OUT
from beamroom.papers.studies.edge_caching.clusters import region_of
from beamroom.papers.studies.edge_caching.demand import requests, sharp_shares
from beamroom.papers.studies.edge_caching.methods import LABELS, METHODS, averaged, methods_named, viewing_note
from beamroom.papers.studies.edge_caching.settings import TILES, WITH_TRACES
from beamroom.papers.studies.edge_caching.stream import Policy, Served, Stream
from beamroom.papers.studies.edge_caching.study import STUDY
from beamroom.papers.studies.running import Scoring
from beamroom.plotting.chart import Chart, curve_chart
from beamroom_gui.services.dialogs import Dialogs
from beamroom_gui.state.session import Session
from beamroom_gui.tools.studies.cluster_view import ClusterView
from beamroom_gui.tools.studies.workspace import Workspace, mark
from beamroom_gui.widgets.chart_view import ChartView
from beamroom_gui.widgets.controls import Choice, Line, button, label, row
from beamroom_gui.widgets.theme import Theme

_SPEEDS = {"10 requests/s": 1, "100 requests/s": 10, "500 requests/s": 50}  # in a tick
_TICK_MS = 100
_POINT_REQUESTS = 150  # averaged in one point of a plot
_POINTS = 40
_REFILL = 2400  # requests that fill the caches after an edit
_PLOTTED = ("hit_rate", "qoe", "stall_s")


class EdgeCachingWindow(Workspace):
    def __init__(self, session: Session, dialogs: Dialogs) -> None:
        about = "Edge nodes share their caches, and each learns what to store and which bitrate to send."
        super().__init__(session, dialogs, STUDY, about)
        self.players: dict[str, tuple[Stream, Policy]] = {}
        self.points: deque[tuple[int, dict[str, dict[str, float]]]] = deque(maxlen=_POINTS)
        self.served = 0
        self._edits: list[int] = []
        self._recent: dict[str, list[Served]] = {}
        self.method = Choice(METHODS, self._choose, "The method whose caches are drawn")
        self.rival = Choice(METHODS, self._choose, "It gets the same requests")
        self.speed = Choice(_SPEEDS)
        self.method.value = "fdrl-cba"
        self.speed.value = max(_SPEEDS.values())
        self.timer = QTimer(self, interval=_TICK_MS)
        self.timer.timeout.connect(lambda: self.advance(self.speed.value))
        self.play_button = button("&Play", lambda: self.set_playing(not self.timer.isActive()))
        self.step_button = button("S&tep", self._step)
        self.view = ClusterView()
        self.words = Line()
        self.key = Line()
        self.charts = {figure: ChartView("Waiting for requests." if figure == "qoe" else "") for figure in _PLOTTED}
        plots = QVBoxLayout()
        middle = QHBoxLayout()
        for view in self.charts.values():
            plots.addWidget(view, 1)
        middle.addWidget(self.view, 1)
        middle.addLayout(plots, 1)
        controls = (
            self.play_button,
            self.step_button,
            self.speed,
            None,
            self.method,
            label("against", "muted"),
            self.rival,
        )
        self.add_live((row(*controls, spacing=8), 0), (middle, 1), (self.words, 0), (self.key, 0))
        self._recording = self.scoring().recording
        self.session.document.scene_replaced.connect(self._follow_traces)

    def scoring(self) -> Scoring:
        recording = self.session.document.scene.recording if self.system.viewing == "traces" else None
        return super().scoring()._replace(recording=recording)

    def _follow_traces(self) -> None:
        if self.scoring().recording is not self._recording:
            self._recording = self.scoring().recording
            self.refresh()

    def edit(self, **changes: Any) -> None:
        chooses_traces = changes.get("viewing") == "traces" and self.system.sharp_tiles == TILES
        super().edit(**(WITH_TRACES if chooses_traces else changes))

    def _choose(self, _: str) -> None:
        self.points.clear()
        self.refresh()

    def live_work(self) -> Callable[[], Any]:
        """Set up both streams. After an edit their caches are filled, so that the plots show no cold start."""
        system = self.system
        model = self.model
        recording = self.scoring().recording
        warm_up = _REFILL if self.served else 0
        names = self.method.value, self.rival.value

        def work() -> tuple[dict[str, tuple[Stream, Policy]], str]:
            region = region_of(system)
            shares = sharp_shares(system, recording)
            players = {}
            for name in names:
                rules, (policy, *_) = methods_named(name, system, model)
                stream = Stream(
                    system, region, shares, requests(system, region, HELD_OUT, system.held_out_seed, 0), rules
                )
                stream.play(policy, warm_up)
                players[name] = stream, policy
            return players, viewing_note(system, recording)

        return work

    def show_live(self, outcome: Any) -> None:
        if not self.players:
            self.set_playing(True)
        self.players, note = outcome
        self.served -= self.served % _POINT_REQUESTS
        self._recent = {name: [] for name in self.players}
        if self.served:
            self._edits.append(self.served)
        self.view.stream = next(iter(self.players.values()))[0]
        self.view.last = None
        if note and not self.job.running:
            self.job.say(note)
        self._draw()

    def set_playing(self, playing: bool) -> None:
        if playing:
            self.timer.start()
        else:
            self.timer.stop()
        self.play_button.setText("&Pause" if playing else "&Play")

    def _step(self) -> None:
        self.set_playing(False)
        self.advance(1)

    def advance(self, count: int) -> None:
        if not (self.view.stream and self.settled):
            return
        for _ in range(count):
            request = self.view.stream.request
            self.served += 1
            for name, (stream, policy) in self.players.items():
                self._recent[name] += stream.play(policy, 1)
            last = self.view.last = next(iter(self._recent.values()))[-1]
            if self.served % _POINT_REQUESTS == 0:
                self.points.append((self.served, {name: averaged(each) for name, each in self._recent.items()}))
                self._recent = {name: [] for name in self.players}
                self._draw()
        video, chunk = divmod(request.chunk, self.view.stream.system.chunks)
        source = "the CDN" if last.source is None else f"node {last.source + 1}"
        asked = f"user {request.user + 1} at node {last.node + 1} gets chunk {chunk + 1} of video {video + 1}"
        stall = f", and stalls for {last.stall_s:.1f} s" if last.stall_s > 0 else ""
        self.words.show_text(
            f"Request {self.served:,}: {asked} from {source} at {last.bitrate_mbps:g} Mbps{stall}.", self.theme.text
        )
        self.view.update()

    def live_charts(self) -> dict[str, Chart]:
        def chart(figure: str) -> Chart:
            curves = {name: {x: means[name][figure] for x, means in self.points} for name in self.points[-1][1]}
            return curve_chart("Requests", LABELS[figure], curves)

        return {figure.replace("_", "-"): chart(figure) for figure in _PLOTTED if self.points}

    def _draw(self) -> None:
        self._edits = [x for x in self._edits if self.points and x >= self.points[0][0]]
        charts = self.live_charts().values()
        for number, (view, chart) in enumerate(zip_longest(self.charts.values(), charts)):
            view.show_chart(chart)
            view.plot.getAxis("left").setWidth(52)
            view.plot.getAxis("bottom").showLabel(number == len(_PLOTTED) - 1)
            view.legend.setVisible(number == 0 and chart is not None)
            for x in self._edits:
                mark(view, x + _POINT_REQUESTS / 2)
        key = f"Cells are cached chunks, by video. A point is {_POINT_REQUESTS} requests; dashes mark edits."
        self.key.show_text(key, self.theme.muted)
        self.view.update()

    def restyle(self, theme: Theme) -> None:
        super().restyle(theme)
        self.words.show_text(self.words.text, theme.text)
        self._draw()

    def hideEvent(self, event: QHideEvent) -> None:
        self.set_playing(False)
