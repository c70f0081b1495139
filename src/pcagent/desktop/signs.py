"""The look of the sign that says what pcagent is doing."""

from PIL import Image, ImageDraw, ImageFont

HEIGHT = 18
AT_WORK = "#b35c00"


def draw_sign(text: str, colour: str, scale: float = 1) -> Image.Image:
    font, height = ImageFont.load_default(round(12 * scale)), round(HEIGHT * scale)
    picture = Image.new("RGB", (int(font.getlength(text)) + height + round(8 * scale), height), colour)
    draw = ImageDraw.Draw(picture)
    draw.circle((height // 2, height // 2), round(4 * scale), fill="white")
    draw.text((height, height // 2), text, fill="white", font=font, anchor="lm")
    return picture
