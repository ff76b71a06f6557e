"""Compare stored and regenerated figures, by the summaries in their PNG metadata."""

import base64
import io
import json
from itertools import zip_longest

import numpy as np
from PIL import Image

# In fractions of a panel, about a pixel. Rounding differences between CPUs are far smaller.
TOLERANCE = 2e-3


def read_summaries(outputs):
    """Return the summary entries of every PNG in a cell's outputs."""
    files = [output.get("data", {}).get("image/png") for output in outputs]
    images = [Image.open(io.BytesIO(base64.b64decode(file))) for file in files if file]
    return [entry for image in images for entry in json.loads(image.info.get("Summary", "[]"))]


def find_difference(stored, fresh):
    """Describe the first difference between the figures of two lists of outputs, or return None."""
    pairs = zip_longest(read_summaries(stored), read_summaries(fresh), fillvalue=(None, []))
    for (old_text, old), (text, new) in pairs:
        if old_text != text:
            return f"{old_text!r} is now {text!r}"
        if len(old) != len(new) or not np.allclose(old, new, rtol=1e-4, atol=TOLERANCE):
            return f"{text!r} has moved or changed its size"
    return None
