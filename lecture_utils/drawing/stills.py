"""A still: a static image with alt text, in the form in which a notebook stores it."""

import base64
import html
import io
import json
from typing import Any

from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from .summary import summarise_figure

PIXEL_RATIO = 2  # Image pixels per CSS pixel, for sharp text on high-density screens.
DISPLAY_WIDTH = 900  # In CSS pixels: the 12.5 inches of `panels` at 72 dpi.
PNG_URL_PREFIX = "data:image/png;base64,"


def rasterise(figure: Figure) -> None:
    """Render the figure with Agg, and freeze its layout."""
    figure.set_dpi(72 * PIXEL_RATIO)
    FigureCanvasAgg(figure).draw()
    figure.set_layout_engine("none")


def encode_png(canvas: Any, metadata: PngInfo | None = None) -> str:
    """A rendered canvas as a base64 PNG. A palette makes it a quarter of the size."""
    image = Image.frombuffer("RGBA", canvas.get_width_height(), canvas.buffer_rgba())
    quantised = image.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    # Quantising darkens the white background by a few levels, which is visible on a white page.
    quantised.putpalette([255 if level > 250 else level for level in quantised.getpalette() or []])
    buffer = io.BytesIO()
    quantised.save(buffer, "png", pnginfo=metadata)
    return base64.b64encode(buffer.getvalue()).decode()


class Still:
    """A static image of `figure`, with `description` as its alt text.

    If the figure is already rasterised, pass the artists `added` since, and only they are drawn.
    """

    def __init__(self, figure: Figure, description: str, added: list[Artist] | None = None) -> None:
        if added is None:
            rasterise(figure)
        for artist in added or []:
            figure.draw_artist(artist)
        metadata = PngInfo()
        metadata.add_text("Summary", json.dumps(summarise_figure(figure)), zip=True)
        self.description, self.png = description, encode_png(figure.canvas, metadata)

    def __repr__(self) -> str:
        return self.description

    def _repr_png_(self) -> tuple[str, dict[str, Any]]:
        return self.png, {"width": DISPLAY_WIDTH, "alt": self.description}

    def _repr_html_(self) -> str:
        """What JupyterLab shows, since it would give the PNG itself no alt text."""
        return (
            f'<img class="lu-image" alt="{html.escape(self.description)}" '
            f'width="{DISPLAY_WIDTH}" style="max-width:100%" src="{PNG_URL_PREFIX}{self.png}">'
        )
