"""The files that were opened or saved last."""

from pathlib import Path

from PySide6.QtCore import QSettings

_KEPT = 8


class RecentFiles:
    def __init__(self, preferences: QSettings) -> None:
        self._preferences = preferences

    @property
    def paths(self) -> list[str]:
        """The newest first."""
        return list(self._preferences.value("recent", [], list))  # type: ignore[call-overload]

    @property
    def folder(self) -> Path:
        """Where a file dialog starts."""
        return Path(self.paths[0]).parent if self.paths else Path.cwd()

    def remember(self, path: Path) -> None:
        newest = str(path.resolve())
        others = [other for other in self.paths if other != newest]
        self._preferences.setValue("recent", [newest, *others][:_KEPT])
