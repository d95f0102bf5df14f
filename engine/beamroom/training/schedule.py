"""When a training is checked, and how its learning rate falls."""


def is_check(done: int, total: int, checks: int) -> bool:
    """True `checks` times as `done` runs from 1 to `total`, evenly, and always at the end."""
    return done * checks // total > (done - 1) * checks // total


def learning_rate_factor(fraction_done: float) -> float:
    """1 for the first half of a training, and then falling in a line to 0."""
    return min(1, 2 * (1 - fraction_done))
