"""One small reader for each format of head traces."""

from beamroom.video.formats import nasrabadi2019, table

FORMATS = {module.FORMAT.name: module.FORMAT for module in (nasrabadi2019, table)}
