"""Training a policy."""

from beamroom.training.policies import train as train
