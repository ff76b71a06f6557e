"""The data of lesson 09's non-convex problems: distances between cities, and an island."""

import numpy as np

from . import cities

EARTH_RADIUS = 6.371  # In thousands of kilometres


def get_unit_vectors() -> np.ndarray:
    """Each city as a unit vector from the centre of the Earth."""
    latitude, longitude = np.radians(cities()[["latitude", "longitude"]].to_numpy().T)
    return np.array(
        [
            np.cos(latitude) * np.cos(longitude),
            np.cos(latitude) * np.sin(longitude),
            np.sin(latitude),
        ]
    ).T


def city_distances() -> tuple[list[str], np.ndarray]:
    """Sixteen capitals, and the distances between them in thousands of kilometres."""
    vectors = get_unit_vectors()
    chords = np.linalg.norm(vectors[:, None] - vectors, axis=2)
    return list(cities()["city"]), 2 * EARTH_RADIUS * np.arcsin(chords / 2)


def island(m: int = 200) -> tuple[np.ndarray, np.ndarray]:
    """Points of class 1 inside a ring of class 0, with the column of ones."""
    rng, y = np.random.default_rng(0), np.arange(m) % 2
    radius = np.where(y, rng.uniform(0, 1, m) ** 0.5, rng.uniform(1.6, 2.4, m))
    angle = rng.uniform(0, 2 * np.pi, m)
    return np.column_stack([np.ones(m), radius * np.cos(angle), radius * np.sin(angle)]), 1.0 * y
