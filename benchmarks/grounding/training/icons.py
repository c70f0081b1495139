"""Trains the network that names icons, on public icon sets. No screenshot of the benchmark is used.

    pip install resvg-py onnx
    python -m benchmarks.grounding.training.icons FOLDER     # FOLDER keeps the downloads and the drawn icons

Sets name one shape differently (search, magnify, magnifying-glass), so the network learns a share for each word.
"""

import io
import pickle
import re
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import onnx
import resvg_py
import torch
from PIL import Image
from torch import nn
from torch.nn import functional

from benchmarks.grounding.training.sources import debian, npm_json
from pcagent.core.geometry import Box
from pcagent.vision.icons import NETWORK, SIDE, ink_of, squared

# Each Iconify set, and a pattern whose first group is an icon's name without its style.
SETS = {
    "bi@1.2.7": r"(.+?)(-fill|-lg)?",
    "carbon@1.2.30": r"(.+?)(-filled|-outline|-solid)?",
    "codicon@1.2.74": r"(.+)",
    "fa6-solid@1.2.4": r"(.+)",
    "flat-color-icons@1.2.3": r"(.+)",
    "fluent@1.2.60": r"(.+)-20-(regular|filled)",
    "heroicons@1.2.3": r"(.+?)(-(16-|20-)?solid)?",
    "ic@1.2.4": r"(?:baseline|outline)-(.+)",
    "icon-park-outline@1.2.4": r"(.+?)(-one|-two|-three|-four)?",
    "ion@1.2.7": r"(?:ios-|md-)?(.+?)(-outline|-sharp)?",
    "lucide@1.2.164": r"(.+)",
    "mdi@1.2.3": r"(?:content-|format-)?(.+?)(-variant)?(-outline)?",
    "octicon@1.2.36": r"(.+?)(-fill)?-(16|24)",
    "ph@1.2.2": r"(?!.*-(?:thin|light|duotone)$)(.+?)(-simple)?(-bold|-fill)?",
    "ri@1.2.10": r"(.+?)(-line|-fill)?",
    "tabler@1.2.46": r"(?:device-|player-)?(.+?)(-filled)?",
}
# Desktop themes, whose icons are in colour, and the folders to take from each.
THEMES = {
    "adwaita-icon-theme": [
        "Adwaita/24x24/legacy",
        "Adwaita/scalable/actions",
        "Adwaita/scalable/ui",
        "Adwaita/scalable/places",
    ],
    "breeze-icon-theme": ["breeze/actions/22"],
    "oxygen-icon-theme": ["oxygen/base/22x22/actions"],
    "tango-icon-theme": ["Tango/22x22/actions", "Tango/32x32/actions", "Tango/22x22/places"],
}
THEME_NAME = (
    "(?:(?:document|edit|format-text|format|go|list|view|window|system|user|media-playback|media|draw|object|tool|"
    "insert|dialog|help|pan)-)?(.+?)(-symbolic)?"
)
DRAWN = 40
LEAST_SETS, MOST_WORDS = 5, 3
STEPS, BATCH = 3600, 128


def listed(folder):
    """Each icon's set, its words, and an SVG or a file."""
    for package, pattern in SETS.items():
        data = npm_json(folder, f"@iconify-json/{package}", "icons.json")
        for name, icon in data["icons"].items():
            if (found := re.fullmatch(pattern, name)) and not icon.get("hidden"):
                size = (icon.get(side, data.get(side, 16)) for side in ("width", "height"))
                svg = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {} {}">'.format(*size)
                yield package, words_in(found[1]), f"{svg}{icon['body']}</svg>"
    for package, places in THEMES.items():
        for place in places:
            for file in sorted((debian(folder, package) / "usr/share/icons" / place).glob("*.[ps][nv]g")):
                if file.exists() and "-rtl" not in file.name:
                    yield package, words_in(re.fullmatch(THEME_NAME, file.name.split(".")[0])[1]), file


def words_in(name):
    return tuple(word for word in name.split("-") if word.isalpha() and word not in ("alt", "s", "o", "small"))


def drawn(source):
    """In a light theme and, if it has colours of its own, in a dark one."""
    if isinstance(source, Path) and source.suffix == ".png":
        icon = Image.open(source).convert("RGBA")
    else:
        svg = source.read_text() if isinstance(source, Path) else source
        png = resvg_py.svg_to_bytes(svg_string=svg, height=DRAWN, skip_system_fonts=True)
        icon = Image.open(io.BytesIO(bytes(png))).convert("RGBA")
    for grey in (244, 52) if isinstance(source, Path) and source.suffix == ".png" else (244,):
        button = Image.new("RGB", (icon.width + 16, icon.height + 16), (grey,) * 3)
        button.paste(icon, (8, 8), icon)
        if (ink := ink_of(button, Box(0, 0, *button.size))) is not None:
            yield (255 * squared(ink, DRAWN).clip(0, 1)).astype(np.uint8)


def examples(folder):
    if not (cache := folder / "icons.pickle").exists():
        icons = [icon for icon in listed(folder) if 0 < len(icon[1]) <= MOST_WORDS]
        word_sets = Counter(word for _, word in {(package, word) for package, name, _ in icons for word in name})
        name_sets = Counter(name for _, name in {(package, frozenset(name)) for package, name, _ in icons})
        kept = []
        for package, name, source in icons:
            shared = name_sets[frozenset(name)]
            if all(word_sets[word] >= LEAST_SETS for word in name) and (shared > 1 or len(name) < MOST_WORDS):
                # What every set has is what programs use, and a theme's icons are the ones on a Linux desktop.
                weight = shared * (3 if package in THEMES else 1) / len(name) ** 0.5
                kept += [(ink, name, weight) for ink in drawn(source)]
        cache.write_bytes(pickle.dumps(kept))
    return pickle.loads(cache.read_bytes())


def varied(inks):
    """As the icons might be drawn by another hand: bolder or thinner, smaller and blurred, a little askew."""
    count = len(inks)
    bolder, thinner = functional.max_pool2d(inks, 3, 1, 1), -functional.max_pool2d(-inks, 3, 1, 1)
    weight = torch.randn(count, 1, 1, 1).mul(0.45).clamp(-0.7, 1)
    inks = inks + weight.clamp(min=0) * (bolder - inks) - weight.clamp(max=0) * (thinner - inks)
    theta = torch.eye(2, 3).repeat(count, 1, 1) + torch.randn(count, 2, 3) * torch.tensor(
        [[0.06, 0.02, 0.03], [0.02, 0.06, 0.03]]
    )
    inks = functional.grid_sample(inks, functional.affine_grid(theta, inks.shape, False), align_corners=False)
    small = [functional.interpolate(part, int(torch.randint(11, 28, ())), mode="area") for part in inks.chunk(8)]
    inks = torch.cat([functional.interpolate(part, SIDE, mode="bilinear") for part in small])
    inks = (inks / inks.amax((2, 3), keepdim=True).clamp(min=0.05)) ** torch.randn(count, 1, 1, 1).mul(0.3).exp()
    return inks + 0.02 * torch.randn_like(inks)


def network(words):
    def block(before, after, stride):
        return nn.Conv2d(before, after, 3, stride, 1, bias=False), nn.BatchNorm2d(after), nn.ReLU()

    widths = [(1, 16, 1), (16, 48, 2), (48, 48, 1), (48, 96, 2), (96, 96, 1), (96, 96, 2)]
    layers = [layer for width in widths for layer in block(*width)]
    head = nn.Flatten(), nn.Linear(96 * 9, 160), nn.BatchNorm1d(160), nn.ReLU(), nn.Dropout(0.1), nn.Linear(160, words)
    return nn.Sequential(*layers, *head)


def train(kept):
    vocabulary = sorted({word for _, name, _ in kept for word in name})
    inks = torch.from_numpy(np.stack([ink for ink, _, _ in kept]))[:, None]
    targets = torch.zeros(len(kept), len(vocabulary))
    for row, (_, name, _) in enumerate(kept):
        targets[row, [vocabulary.index(word) for word in name]] = 1 / len(set(name))
    weights = torch.tensor([weight for _, _, weight in kept])
    model = network(len(vocabulary)).to(memory_format=torch.channels_last)
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=STEPS, pct_start=0.1)
    print(f"{len(kept)} icons, {len(vocabulary)} words", flush=True)
    for step, rows in enumerate(torch.multinomial(weights, STEPS * BATCH, replacement=True).view(STEPS, BATCH)):
        batch = varied(inks[rows] / 255).contiguous(memory_format=torch.channels_last)
        with torch.autocast("cpu", torch.bfloat16):
            loss = functional.cross_entropy(model(batch).float(), targets[rows])
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if step % 200 == 0:
            print(f"step {step}: loss {loss.item():.2f}", flush=True)
    return nn.Sequential(model, nn.Softmax(1)).eval(), vocabulary


def save(model, vocabulary):
    torch.onnx.export(model, (torch.zeros(1, 1, SIDE, SIDE),), NETWORK, input_names=["ink"], dynamo=False)
    saved = onnx.load(NETWORK)
    onnx.helper.set_model_props(saved, {"words": " ".join(vocabulary)})
    onnx.save(saved, NETWORK)


if __name__ == "__main__":
    torch.manual_seed(0)
    save(*train(examples(Path(sys.argv[1]))))
