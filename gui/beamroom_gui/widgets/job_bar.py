"""Bars that show how far some long work is."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QProgressBar, QPushButton

from beamroom.common.progress import Progress
from beamroom_gui.widgets.controls import label, row, shrinkable
from beamroom_gui.worker import Policy, Worker

_BAR_STEPS = 1000


class ProgressBar(QFrame):
    """What is being done, how far it is, and Cancel."""

    cancel_clicked = Signal()

    def __init__(self, style: str) -> None:
        super().__init__()
        self.setObjectName(style)
        self.words = shrinkable(label(wrap=True))
        self.bar = QProgressBar()
        self.bar.setTextVisible(False)
        self.bar.setFixedSize(140, 8)
        self.button = QPushButton("Cancel")
        self.button.setAutoDefault(False)
        self.button.clicked.connect(self.cancel_clicked)
        self.row = row(self.words, self.bar, self.button, margins=(10, 4, 4, 4), spacing=10)
        self.row.setStretch(0, 1)
        self.setLayout(self.row)

    def show_progress(self, progress: Progress) -> None:
        self.words.setText(str(progress))
        self.bar.setMaximum(_BAR_STEPS if progress.fraction else 0)  # with no maximum it only shows that it is busy
        self.bar.setValue(round(_BAR_STEPS * progress.fraction))


class JobBar(ProgressBar):
    """A bar with a worker of its own. Between jobs it says how the last one ended."""

    def __init__(self, style: str, when_stopped: str = "Stopped.") -> None:
        super().__init__(style)
        self._when_stopped = when_stopped
        self.worker = Worker("job", Policy.NEWEST_WINS)
        self.worker.progressed.connect(self.show_progress)
        self.worker.busy_changed.connect(self.clear)
        self.worker.failed.connect(self.complain)
        self.worker.cancelled.connect(self._say_stopped)
        self.cancel_clicked.connect(self.worker.cancel)
        self.setMinimumHeight(self.button.sizeHint().height() + 10)
        self.clear()

    @property
    def running(self) -> bool:
        return self.worker.busy

    def start[Result](
        self, doing: str, work: Callable[[], Result], on_result: Callable[[Result], object] | None = None
    ) -> None:
        self.worker.submit(work, on_result)
        self.show_progress(Progress(0, doing))

    def say(self, text: str) -> None:
        self._show_words(text, style="")

    def complain(self, error: Exception) -> None:
        self._show_words(str(error), style="problem")

    def clear(self) -> None:
        self.say("")

    def _say_stopped(self) -> None:
        self.say(self._when_stopped)

    def _show_words(self, text: str, style: str) -> None:
        self.words.setText(text)
        self.words.setObjectName(style)
        self.words.style().polish(self.words)
        self.bar.setVisible(self.running)
        self.button.setVisible(self.running)
