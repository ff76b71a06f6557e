"""The figure style, the drawing primitives (marks) and the explorer widget."""

from .controls import Choice, Handle, Slider, Steps
from .explorer import Explorer
from .marks import arrows, contours, curve, dots, label, line, polyline, segments, star, trail
from .stills import Still
from .style import frame, panels, styled

__all__ = [
    "Choice",
    "Explorer",
    "Handle",
    "Slider",
    "Steps",
    "Still",
    "arrows",
    "contours",
    "curve",
    "dots",
    "frame",
    "label",
    "line",
    "panels",
    "polyline",
    "segments",
    "star",
    "styled",
    "trail",
]
