"""An IRS that harvests its own power, steered by optimisation-driven learning."""
