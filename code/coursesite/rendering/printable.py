"""Makes any picture that a browser shows one that Typst can print.

extension/pictures.lua runs this as a program, from standard input to standard output.
"""

import io
import sys

_PRINTED_AS_THEY_ARE = ("PNG", "JPEG", "GIF", "WEBP")


class NoPicture(Exception):
    pass


def printable(content: bytes) -> bytes:
    from PIL import Image, ImageOps

    if b"<svg" in content[:4096] and b"<html" not in content[:4096].lower():
        # Typst skips the HTML inside a drawing, which is where diagrams keep their words.
        return _photographed(content) if b"<foreignObject" in content else content
    try:
        picture = Image.open(io.BytesIO(content))
        picture.load()
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise NoPicture from error
    if picture.format in _PRINTED_AS_THEY_ARE:
        return content
    ImageOps.exif_transpose(picture).convert("RGBA").save(file := io.BytesIO(), "PNG")
    return file.getvalue()


def _photographed(svg: bytes) -> bytes:
    from base64 import b64encode

    from PIL import Image

    from coursesite.tools.browser import chromium

    with chromium() as browser:
        tab = browser.new_page(device_scale_factor=3)
        tab.set_content(f'<img src="data:image/svg+xml;base64,{b64encode(svg).decode()}">')
        png = tab.locator("img").screenshot(omit_background=True)
    Image.open(io.BytesIO(png)).save(file := io.BytesIO(), "PNG", dpi=(288, 288))
    return file.getvalue()


if __name__ == "__main__":
    try:
        sys.stdout.buffer.write(printable(sys.stdin.buffer.read()))
    except NoPicture:
        sys.exit(1)
