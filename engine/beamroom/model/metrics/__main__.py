"""`python -m beamroom.model.metrics PAGE` brings the table of metrics in a page of the manual up to date."""

import argparse
from pathlib import Path

from beamroom.model.metrics.manual import with_current_table

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    page = parser.parse_args().page
    page.write_text(with_current_table(page.read_text(encoding="utf-8")), encoding="utf-8")
