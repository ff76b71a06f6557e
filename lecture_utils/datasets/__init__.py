"""Four small real tables. README.md in this directory gives their sources and terms."""

from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import pandas as pd


def load_table(file: str) -> "pd.DataFrame":
    import pandas as pd  # slow to import, and the first five lessons never need it

    return pd.read_csv(Path(__file__).with_name(file))


def penguins() -> "pd.DataFrame":
    """344 penguins of three species, measured near Palmer Station. Some values are missing."""
    return load_table("penguins.csv")


def health_visits() -> "pd.DataFrame":
    """20,190 person-years of the RAND Health Insurance Experiment; `visits` is the label."""
    return load_table("health_visits.csv")


def cities() -> "pd.DataFrame":
    """Sixteen European capitals, with latitude and longitude in degrees."""
    return load_table("cities.csv")


def digits() -> tuple[np.ndarray, np.ndarray]:
    """1,797 handwritten digits: a row of 8 × 8 pixels for each, from 0 to 16, and their labels."""
    table = np.loadtxt(Path(__file__).with_name("digits.csv"), int, delimiter=",", skiprows=1)
    return table[:, :-1].astype(float), table[:, -1]
