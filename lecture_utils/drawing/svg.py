"""An explorer's moving layer as SVG. Few elements are used, since each adds to the frame time."""

import io
import re
from typing import Any

from matplotlib.artist import Artist
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D, Bbox

NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])


class CompactSVGRenderer(RendererSVG):
    """matplotlib's SVG renderer, with no groups and one element for each set of markers."""

    marker_count = 0

    def open_group(self, s: str, gid: str | None = None) -> None:
        pass

    def close_group(self, s: str) -> None:
        pass

    def draw_markers(
        self,
        gc: Any,
        marker_path: Any,
        marker_trans: Any,
        path: Any,
        trans: Any,
        rgbFace: Any = None,
    ) -> None:
        """One polyline with a marker at each vertex, instead of one element for each marker."""
        points = trans.transform(path.vertices)
        figure_box = Bbox.from_bounds(0, 0, self.width, self.height)
        # The padding includes points that lie on the edge.
        clip_box = (gc.get_clip_rectangle() or figure_box).padded(0.5)
        points = points[((points >= clip_box.min) & (points <= clip_box.max)).all(axis=1)]
        if not len(points):
            return
        self.marker_count += 1
        name, unclipped = f"dot{self.marker_count}", self.new_gc()
        unclipped.copy_properties(gc)
        unclipped.set_clip_rectangle(None)
        unclipped.set_clip_path(None)
        x, y = self.width / 2, self.height / 2  # The centre, where the marker is not clipped.
        attributes = {"refX": str(x), "refY": str(y), "markerUnits": "userSpaceOnUse"}
        self.writer.start("marker", attributes, id=name, overflow="visible")
        self.draw_path(unclipped, marker_path, marker_trans + Affine2D().translate(x, y), rgbFace)
        self.writer.end("marker")
        coordinates = " ".join(f"{x:.1f},{self.height - y:.1f}" for x, y in points.tolist())
        style = f"fill: none; marker-mid: url(#{name})"
        self.writer.element("polyline", points=f"0,0 {coordinates} 0,0", style=style)


def render_svg(figure: Figure, artists: list[Artist]) -> str:
    buffer = io.StringIO()
    renderer = CompactSVGRenderer(*figure.bbox.size, buffer, metadata=NO_METADATA)
    for artist in artists:
        artist.draw(renderer)
    renderer.finalize()
    # Strip the XML prolog and the style sheet. explorer.js sets its one rule once for all frames.
    return re.sub(
        r"^.*?(?=<svg)|<style.*?</style>", "", buffer.getvalue(), count=2, flags=re.DOTALL
    )
