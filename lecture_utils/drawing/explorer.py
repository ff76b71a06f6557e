"""The explorer widget: a PNG background rendered once, under an SVG layer for each frame."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import anywidget
import traitlets
from ipywidgets import Widget
from matplotlib.artist import Artist
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from ..core.cards import escape_html
from ..exercises.execution import describe_error
from .controls import Handle, Slider
from .lifecycle import display_with_still, register_widget
from .stills import PNG_URL_PREFIX, Still, encode_png, rasterise
from .style import styled
from .svg import render_svg

ASSET_DIRECTORY = Path(__file__).parent


class Explorer(anywidget.AnyWidget):
    """An interactive figure. `figure` is the background, and `draw` adds the moving artists.

    `draw` takes each control's value by name, draws with ordinary matplotlib calls, and returns
    the one-line readout. `description` is the picture's alt text.
    """

    _esm = (ASSET_DIRECTORY / "explorer.js").read_text(encoding="utf-8")
    _css = (ASSET_DIRECTORY / "explorer.css").read_text(encoding="utf-8")
    scene = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        figure: Figure,
        draw: Callable[..., str],
        description: str,
        **controls: Slider | Handle,
    ) -> None:
        self.figure, self.draw, self.description = figure, draw, description
        self.controls = controls
        # anywidget drops every message to a widget that takes over 2 s to initialise, as it can
        # on a busy page. Requests and frames therefore use a plain widget's comm.
        self.channel = Widget()
        self.channel.on_msg(self.handle_request)
        scene = {
            "channel": self.channel.model_id,
            "background": PNG_URL_PREFIX + self.paint_background(),
            "description": description,
            "size": figure.get_size_inches().tolist(),
            "controls": {name: control.describe() for name, control in controls.items()},
            "frame": self.render_frame(),
        }
        super().__init__(scene=scene)
        register_widget(description, self.dispose)

    @property
    def values(self) -> dict[str, Any]:
        return {name: control.value for name, control in self.controls.items()}

    @styled()
    def paint_background(self) -> str:
        """Return the background as a base64 PNG, and store the current frame in `still`."""
        rasterise(self.figure)
        background = encode_png(self.figure.canvas)
        for ax in self.figure.axes:
            ax.set_autoscale_on(False)
        with self.draw_moving_artists() as artists:
            self.still: Still | None = Still(self.figure, self.description, artists)
        FigureCanvasBase(self.figure)  # Replacing the canvas frees its pixel buffer.
        self.figure.set_dpi(72)  # SVG coordinates are in points.
        return background

    @contextmanager
    def draw_moving_artists(self) -> Iterator[list[Artist]]:
        """Call `draw`, yield the artists that it added in z-order, and remove them on exit."""
        static_ids = {id(artist) for ax in self.figure.axes for artist in ax.get_children()}
        try:
            readout = self.draw(**self.values) or ""
            # Calling str() on a Readout would discard its `facts`.
            self.readout = readout if isinstance(readout, str) else str(readout)
            self.failed = False
        except Exception as error:
            self.readout, self.failed = describe_error(error), True
        for control in self.controls.values():
            if isinstance(control, Handle):
                control.draw()
        added = [a for ax in self.figure.axes for a in ax.get_children() if id(a) not in static_ids]
        try:
            yield sorted(added, key=Artist.get_zorder)
        finally:
            for artist in added:
                artist.remove()

    def render_frame(self) -> dict[str, Any]:
        """The moving layer as SVG, with the readout and each control's position."""
        start_time = time.perf_counter()
        with styled(), self.draw_moving_artists() as artists:
            svg = render_svg(self.figure, artists)
            positions = {name: control.get_position() for name, control in self.controls.items()}
        return {
            "svg": svg,
            "readout": self.readout,
            "failed": self.failed,
            "positions": positions,
            "render_ms": 1000 * (time.perf_counter() - start_time),
        }

    def handle_request(self, widget: Any, request: dict[str, Any], buffers: Any = None) -> None:
        """Apply the control positions in a request from the browser, and send the new frame."""
        for name, position in request["moves"].items():
            self.controls[name].set_position(position)
        self.send_frame(view=request["view"], sequence=request["sequence"])

    def send_frame(self, **request_id: Any) -> None:
        self.channel.send(self.render_frame() | request_id)
        self.still = None  # Stale. It is rendered again only if the explorer is displayed.

    def set(self, **values: Any) -> Explorer:
        """Move controls from code, as in `explore.step_size().set(step=0.21)`."""
        if unknown := values.keys() - self.controls.keys():
            raise TypeError(f"no control is called {min(unknown)!r}; try {list(self.controls)}")
        for name, value in values.items():
            self.controls[name].set(value)
        self.send_frame()
        return self

    def dispose(self) -> None:
        """Close the widget and free its figure, even if IPython's `Out` still references it."""
        for widget in self.layout, self.channel, self:
            widget.close()
        self.scene, self.still = {}, None
        self.figure, self.draw, self.controls = Figure(), str, {}

    def _ipython_display_(self) -> None:
        if self.still is None:
            self.paint_background()
        display_with_still(
            self, self.description, self.still, f"<p>{escape_html(self.readout)}</p>"
        )
