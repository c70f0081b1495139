"""The showcases' colours and pictures, all drawn here."""

import colorsys
import math

from PIL import Image, ImageDraw, ImageFont

NAVY, GOLD, MIST, WHITE = "#14284b", "#f0b030", "#d5e0f2", "#ffffff"
COLOURS = {"navy": NAVY, "gold": GOLD, "mist": MIST, "white": WHITE}


def transformer() -> Image.Image:
    """The encoder above the decoder, each read from left to right."""
    picture = Image.new("RGB", (2400, 1000), WHITE)
    pen, font = ImageDraw.Draw(picture), ImageFont.load_default(46)

    def arrow(x: int, y: int) -> None:
        pen.line((x - 110, y, x - 20, y), NAVY, 6)
        pen.regular_polygon((x - 22, y, 22), 3, rotation=-90, fill=NAVY)

    def row(y: int, name: str, *blocks: str) -> None:
        layer_ends = 450 + 490 * (len(blocks) - 1 - (name == "Decoder"))
        pen.rounded_rectangle((450, y - 190, layer_ends, y + 150), 30, MIST)
        pen.text((490, y - 140), f"{name}, 6 layers", NAVY, font, "lm")
        for column, label in enumerate(blocks):
            x = 10 + 490 * column
            fill, ink = (GOLD, NAVY) if "attention" in label else (NAVY, WHITE)
            pen.rounded_rectangle((x, y - 90, x + 380, y + 90), 20, fill)
            pen.text((x + 190, y), label, ink, font, "mm", spacing=12, align="center")
            if column:
                arrow(x, y)

    row(230, "Encoder", "Input tokens\n+ positions", "Self-attention", "Feed-forward")
    row(
        810,
        "Decoder",
        "Output so far\n+ positions",
        "Masked\nself-attention",
        "Cross-attention",
        "Feed-forward",
        "Next token",
    )
    pen.line((1180, 320, 1180, 700), NAVY, 6)
    pen.regular_polygon((1180, 698, 22), 3, rotation=180, fill=NAVY)
    pen.text((1210, 500), "keys and values", NAVY, font, "lm")
    return picture


def emblem(name: str, year: int) -> Image.Image:
    """Initials in a rosette, whose colour and number of points come from the year."""
    side, centre = 2400, 1200  # Drawn large and then reduced, as Pillow does not smooth lines.
    picture = Image.new("RGB", (side, side), NAVY)
    pen = ImageDraw.Draw(picture)
    colour = tuple(round(255 * part) for part in colorsys.hsv_to_rgb(year * 0.382 % 1, 0.55, 0.95))
    count = 11 + year % 13
    turns = [2 * math.pi * index / count for index in range(count)]
    points = [(centre + 1120 * math.sin(turn), centre - 1120 * math.cos(turn)) for turn in turns]
    for index, point in enumerate(points):
        for other in points[:index]:
            pen.line((point, other), colour, 7)
    for point in points:
        pen.circle(point, 42, GOLD)
    pen.circle((centre, centre), 520, colour, NAVY, 36)
    initials = "".join(word[0] for word in name.split())
    pen.text((centre, centre), initials, NAVY, ImageFont.load_default(460), "mm", stroke_width=8)
    return picture.reduce(2)
