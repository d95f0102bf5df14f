"""One small reader for each format of head traces. docs/datasets.md has their sources and conventions."""

from beamroom.video.formats import (
    avtrack360,
    corbillon2017,
    cwi,
    eyenavgs,
    lo2017,
    mansy_jin2022,
    nasrabadi2019,
    questset,
    rondon_sampled,
    salient360,
    table,
    vidstr_aggregated,
    vsense_omniattention,
    wu2017,
)

_READERS = (
    avtrack360,
    corbillon2017,
    cwi,
    eyenavgs,
    lo2017,
    mansy_jin2022,
    nasrabadi2019,
    questset,
    rondon_sampled,
    salient360,
    vidstr_aggregated,
    vsense_omniattention,
    wu2017,
    table,
)
FORMATS = {reader.FORMAT.name: reader.FORMAT for reader in _READERS}
