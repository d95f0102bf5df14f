"""From a drawing of a floor plan to a scenario. docs/plans.md lists the steps, and `conversion` takes them in turn."""
