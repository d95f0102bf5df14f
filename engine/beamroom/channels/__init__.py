"""From a room and the people in it to channels and link budgets."""
