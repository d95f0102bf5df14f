"""The users, where they have walked to and looking where they look."""

from beamroom.plotting.looks import user_tag
from beamroom.plotting.shapes.forms import Person, Role
from beamroom.plotting.shapes.thing import Moment, Thing
from beamroom.scenario.moving import Item


def _shapes(moment: Moment) -> list[Person]:
    scenario, poses, frame = moment
    metrics = frame.metrics if frame else None
    return [
        Person(
            role=Role.USER,
            item=Item("users", number),
            user=number,
            head=poses.head_m[number],
            azimuth_deg=scenario.audience.heading_deg - longitude,
            elevation_deg=latitude,
            noun="user",
            tag=user_tag(metrics, number),
            in_outage=metrics is not None and not metrics.served[number],
        )
        for number, (longitude, latitude) in enumerate(poses.gaze_deg.tolist())
    ]


PEOPLE = Thing(_shapes, depends_on=lambda moment: (moment.poses, moment.frame, moment.scenario.audience.heading_deg))
