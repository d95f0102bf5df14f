"""Reading and writing files off the GUI thread."""

from collections.abc import Callable

from beamroom.common.errors import InputError
from beamroom_gui.state.notices import Notices
from beamroom_gui.worker import Policy, Worker


class FileWork(Worker):
    """The window has one, so that a file is never read while an earlier request is still writing it."""

    def __init__(self, notices: Notices) -> None:
        super().__init__("files", Policy.IN_ORDER)
        self._notices = notices

    def complain(self, error: InputError) -> None:
        self._notices.complain(error)

    def submit_aloud[Result](
        self,
        doing: str,
        work: Callable[[], Result],
        on_result: Callable[[Result], object],
        on_failure: Callable[[InputError], object] | None = None,
    ) -> None:
        """Submit work, and say `doing` until it ends. A failure is said too, unless `on_failure` takes it."""
        notice = self._notices.inform(doing)
        handle_failure = on_failure or self.complain

        def succeed(result: Result) -> None:
            self._notices.withdraw(notice)
            on_result(result)

        def fail(error: InputError) -> None:
            self._notices.withdraw(notice)
            handle_failure(error)

        self.submit(work, succeed, fail)
