"""The source papers' figures, and the companion studies."""

from beamroom.papers.reproduction import reproduce as reproduce
from beamroom.papers.studies.running import study as study
from beamroom.papers.studies.training import train_study as train_study
