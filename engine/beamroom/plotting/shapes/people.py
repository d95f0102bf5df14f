"""The users, where they have walked to and looking where they look."""

from beamroom.plotting.looks import user_tag
from beamroom.plotting.shapes.forms import Person, Role
from beamroom.plotting.shapes.thing import Moment, Thing
from beamroom.plotting.turns import turns_of
from beamroom.scenario.items import Item


def _shapes(moment: Moment) -> list[Person]:
    scenario, poses, frame, turn, _ = moment
    metrics = frame.metrics if frame else None
    network = frame.links.network if frame else None
    is_served = turns_of(frame).serves[turn] if frame and turn is not None else None
    return [
        Person(
            role=Role.USER,
            item=Item("users", number),
            user=number,
            head=poses.head_m[number],
            azimuth_deg=scenario.audience.heading_deg - longitude,
            elevation_deg=latitude,
            roll_deg=float(poses.roll_deg[number]),
            noun="user",
            tag=user_tag(metrics, number, network),
            in_outage=metrics is not None and not metrics.served[number],
            in_handover=bool(network and network.in_handover[number]),
            is_waiting=is_served is not None and not is_served[number],
        )
        for number, (longitude, latitude) in enumerate(poses.facing_deg.tolist())
    ]


def _inputs(moment: Moment) -> object:
    return moment.poses, moment.frame, moment.turn, moment.scenario.audience.heading_deg


PEOPLE = Thing(_shapes, depends_on=_inputs)
