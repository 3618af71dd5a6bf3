"""Whether text is large enough, and whether it stands out from what is behind it."""

from dataclasses import dataclass, field
from io import BytesIO

from PIL import Image

# WCAG's least contrast, for text below and from this size.
_LARGE_PIXELS, _CONTRAST, _LARGE_CONTRAST = 24, 4.5, 3
# Letters cover well under half of a line's box. The rest is what lies behind them.
_MOSTLY = 0.65
_SAMPLES = (48, 12)
_ROUNDING_PIXELS = 0.15


@dataclass(frozen=True)
class Text:
    """As legibility.js measures it."""

    text: str
    pixels: float
    colour: tuple[int, int, int, int] = (0, 0, 0, 0)
    boxes: list[tuple[float, float, float, float]] = field(default_factory=list)
    kind: str = "text"

    def __str__(self) -> str:
        forms = {"text": "'{}'", "figure": "the text of figure '{}'", "widget": "'{}' in a widget"}
        return forms[self.kind].format(self.text)


def smallest_below(texts: list[Text], least: int) -> Text | None:
    small = (text for text in texts if 0 < text.pixels < least - _ROUNDING_PIXELS)
    return min(small, key=lambda text: text.pixels, default=None)


def first_unreadable(texts: list[Text], screenshot: bytes) -> Text | None:
    """By the pixels, since a slide's background may be a picture, and is no parent of its text."""
    screen = Image.open(BytesIO(screenshot)).convert("RGB")
    return next(
        (text for text in texts if any(_is_lost(text, b, screen) for b in text.boxes)), None
    )


def _is_lost(text: Text, box: tuple[float, float, float, float], screen: Image.Image) -> bool:
    left, top, right, bottom = box
    is_on_screen = 0 <= left < right <= screen.width and 0 <= top < bottom <= screen.height
    if not (is_on_screen and text.colour[3]):
        return False
    samples = screen.resize(_SAMPLES, Image.Resampling.NEAREST, box).tobytes()
    grounds = [samples[start : start + 3] for start in range(0, len(samples), 3)]
    least = _LARGE_CONTRAST if text.pixels >= _LARGE_PIXELS else _CONTRAST
    faint = {ground for ground in set(grounds) if _contrast(text.colour, ground) < least}
    return sum(ground in faint for ground in grounds) > _MOSTLY * len(grounds)


def _contrast(colour: tuple[int, int, int, int], ground: bytes) -> float:
    alpha = colour[3] / 255
    ink = [alpha * own + (1 - alpha) * under for own, under in zip(colour[:3], ground, strict=True)]
    darker, lighter = sorted((_luminance(*ink), _luminance(*ground)))
    return (lighter + 0.05) / (darker + 0.05)


def _luminance(red: float, green: float, blue: float) -> float:
    def linear(value: float) -> float:
        share = value / 255
        return share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4

    return 0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue)
