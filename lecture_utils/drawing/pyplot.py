"""Display of a pyplot figure with alt text."""

import matplotlib.pyplot as plt

from .stills import Still


def show(description: str) -> Still:
    """As `plt.show()`, with a description for readers who cannot see the figure."""
    figure = plt.gcf()
    plt.close(figure)  # Otherwise Jupyter also displays it, without the description.
    figure.set_layout_engine("tight")  # Keeps the axis labels in the image, as Jupyter does.
    return Still(figure, description)
