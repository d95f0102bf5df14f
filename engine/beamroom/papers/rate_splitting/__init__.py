"""The main paper's figures, and its claims beside ours."""
