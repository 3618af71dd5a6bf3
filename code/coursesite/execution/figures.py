"""Turns a matplotlib figure into a notebook's picture, inside the kernel."""

import re
from typing import Any

from coursesite.execution.narrow import text_note, with_narrow_drawing

# Above this a drawing has so many marks that a picture is lighter.
MAX_SVG_BYTES = 300_000
INVERTIBLE = "course-invertible"
"""In a picture's metadata, it lets dark mode invert it. rendering/extension/before.lua looks."""
_PIXELS_PER_POINT = 96 / 72


def figure_bundle(figure: Any) -> tuple[dict[str, Any], dict[str, Any]] | None:
    """Data and metadata by media type, as IPython's formatters give them."""
    from IPython.core.pylabtools import print_figure

    remark = {} if _shades_have_meaning(figure) else {"Description": INVERTIBLE}
    svg = print_figure(figure, "svg", metadata={"Date": None, "Creator": None, **remark})
    if svg is None:
        return None
    points = re.findall(r'width="([\d.]+)pt" height="([\d.]+)pt"', svg)[0]
    width, height = (round(float(size) * _PIXELS_PER_POINT) for size in points)
    if len(svg) > MAX_SVG_BYTES:
        media_type, remarks = "image/png", {**remark, "Comment": text_note(figure, svg)}
        image = print_figure(figure, "retina", base64=True, metadata=remarks)
    else:
        media_type, image = "image/svg+xml", with_narrow_drawing(figure, svg)
    return {media_type: image}, {media_type: {"width": width, "height": height}}


def _shades_have_meaning(figure: Any) -> bool:
    """Whether it holds a photograph, or anything that a colour map has coloured."""
    from matplotlib.offsetbox import OffsetImage

    def is_shaded(artist: Any) -> bool:
        values = artist.get_array() if hasattr(artist, "get_array") else None
        return values is not None or isinstance(artist, OffsetImage)

    return bool(figure.findobj(is_shaded))
