"""Turns an uploaded picture into a plain JPEG. Nothing but its pixels is kept: a title or a place could be a hint."""

import io
from contextlib import suppress

from PIL import Image, ImageCms, ImageOps

from norms.errors import UserError

FORMATS = ("JPEG", "PNG", "WEBP", "GIF", "BMP", "TIFF")
MAX_BYTES = 40 * 2**20
MAX_PIXELS = 64_000_000
LONGEST_SIDE = 1024
_QUALITY = 88
_TOO_MANY_PIXELS = f"has more than {MAX_PIXELS // 10**6} megapixels, which is the limit: make it smaller"


class PictureError(UserError):
    """Its text follows the file's name."""


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise PictureError(f"is larger than {MAX_BYTES // 2**20} MB, which is the limit: make it smaller")


def as_jpeg(data: bytes) -> bytes:
    check_size(len(data))
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise PictureError(_TOO_MANY_PIXELS)
            shown = _as_shown(image)
    except Image.DecompressionBombError:
        raise PictureError(_TOO_MANY_PIXELS) from None
    except Image.UnidentifiedImageError:
        raise PictureError("is not a JPEG, PNG, WebP, GIF, BMP or TIFF picture: save it as one") from None
    except (OSError, SyntaxError, ValueError, EOFError):
        raise PictureError("is damaged: save it again") from None
    encoded = io.BytesIO()
    shown.save(encoded, "JPEG", quality=_QUALITY)
    return encoded.getvalue()


def _as_shown(image: Image.Image) -> Image.Image:
    """Return it upright, no larger than a page shows it, in sRGB, and on white where it was transparent."""
    profile = image.info.get("icc_profile")
    image.draft(None, (LONGEST_SIDE, LONGEST_SIDE))
    ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I"):  # 16-bit grey, which a plain conversion would turn white
        image = image.convert("I").point(lambda value: value / 257).convert("L")
    if image.has_transparency_data or image.mode not in ("RGB", "L", "CMYK"):
        image = image.convert("RGBA")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.LANCZOS)
    shown = Image.new("RGB", image.size, "white")
    shown.paste(_in_srgb(image, profile), mask=image.getchannel("A") if image.mode == "RGBA" else None)
    return shown


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        with suppress(ImageCms.PyCMSError):  # a browser, too, passes over a profile that does not fit
            colours = image.convert("RGB") if image.mode == "RGBA" else image
            srgb = ImageCms.createProfile("sRGB")
            return ImageCms.profileToProfile(colours, io.BytesIO(profile), srgb, outputMode="RGB") or image
    return image.convert("RGB")
