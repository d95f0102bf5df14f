"""A decision in words."""

from typing import NamedTuple

from beamroom.planning.options import Option

_VISIBLE_CHANGE = 0.005  # in the fraction of users served; a smaller one rounds to 0%


class Conclusion(NamedTuple):
    headline: str
    reason: str


def _mean(option: Option, metric: str) -> float:
    return option.figure("realistic", metric).mean


def _why_nothing(present: Option, goal: str, meets_goal: bool) -> list[str]:
    if meets_goal:
        standing = f"The room as it is meets the goal of {goal}."
    else:
        standing = f"The room misses the goal of {goal}, but no option here does distinguishably better."
    mean_mbps = _mean(present, "mean_headset_mbps")
    worst_mbps = _mean(present, "worst_headset_mbps")
    return [standing, f"A headset gets {mean_mbps:.1f} Mbps on average, and the worst {worst_mbps:.1f}."]


def _why_this(goal: str, meets_goal: bool, by_price: bool) -> str:
    order = "cheapest" if by_price else "most modest"
    if meets_goal:
        return f"It is the {order} option that meets the goal of {goal}."
    return f"No option meets the goal of {goal}, and this is the {order} of those that come nearest."


def _what_changes(present: Option, chosen: Option) -> list[str]:
    def from_and_to(metric: str) -> str:
        return f"from {_mean(present, metric):.0%} to {_mean(chosen, metric):.0%}"

    service = f"Time at that bitrate goes {from_and_to('time_at_target')}"
    if abs(_mean(chosen, "served") - _mean(present, "served")) >= _VISIBLE_CHANGE:
        service += f", and users served {from_and_to('served')}"
    now_mbps = _mean(present, "mean_headset_mbps")
    mean_mbps = _mean(chosen, "mean_headset_mbps")
    worst_mbps = _mean(chosen, "worst_headset_mbps")
    return [
        f"{service}.",
        f"A headset then gets {mean_mbps:.1f} Mbps on average, against {now_mbps:.1f} now, "
        f"and the worst {worst_mbps:.1f}.",
    ]


def conclude(
    present: Option, chosen: Option, chosen_if_ideal: Option, *, goal: str, meets_goal: bool, by_price: bool
) -> Conclusion:
    """Say what to do and why. `goal` is in words, and `meets_goal` is of the chosen option."""
    if chosen is present:
        sentences = _why_nothing(present, goal, meets_goal)
    else:
        sentences = [_why_this(goal, meets_goal, by_price), *_what_changes(present, chosen)]
    if chosen_if_ideal is not chosen:
        sentences.append(
            f"That is on realistic hardware; on ideal hardware the choice would be “{chosen_if_ideal.name}”."
        )
    return Conclusion(chosen.offer.headline, " ".join(sentences))
