"""Compares SigLIP 2 with the icon network, on five scenes of the dev split.

python -m benchmarks.grounding.training.siglip
"""

import time
from collections import Counter

import torch
from transformers import AutoImageProcessor, AutoModel, AutoTokenizer

from pcagent.evaluation.scene import scenes
from pcagent.grounding.description import Description
from pcagent.grounding.lexicon import depiction, stem
from pcagent.grounding.names import is_icon
from pcagent.vision.icons import name_icon

SIGLIP = "google/siglip2-base-patch16-224"
ICON_SCENES = "chromium-settings", "django-customer", "featherpad-replace", "gimp-new-image", "python-docs-contents"


def siglip():
    """Picks among a screen's icons by their look alone, for each case whose target is an icon."""
    model, tokenizer = AutoModel.from_pretrained(SIGLIP, dtype="bfloat16"), AutoTokenizer.from_pretrained(SIGLIP)
    pictures, counts, seconds = AutoImageProcessor.from_pretrained(SIGLIP), Counter(), Counter()
    for scene in (scene for scene in scenes("dev") if scene.path.stem in ICON_SCENES):
        frame, elements = scene.frame(), scene.frozen().elements()
        boxes = [e.box for e in elements if is_icon(e) and e.role in ("button", "toggle button") and not e.covered]
        boxes = [box for box in boxes if box.height < 2 * box.width and box.bottom < scene.size.height - 30][:24]
        began = time.process_time()
        pixels = pictures([frame.crop(box) for box in boxes], return_tensors="pt").pixel_values.bfloat16()
        seen = torch.nn.functional.normalize(model.vision_model(pixels).pooler_output.float())
        between = time.process_time()
        looks = [name_icon(frame, box) for box in boxes]
        seconds.update(siglip=between - began, network=time.process_time() - between)
        counts["icons"] += len(boxes)
        for case in scene.cases:
            if right := {at for at, box in enumerate(boxes) if any(own.contains(box.centre) for own in case.boxes)}:
                tokens = tokenizer([case.description.lower()], padding="max_length", max_length=64, return_tensors="pt")
                said = [word.term for word in Description(case.description).head.words]
                shares = [
                    sum(p * max((depiction(t, stem(w)) for t in said), default=0) for w, p in look.items())
                    for look in looks
                ]
                best = int((seen @ model.text_model(tokens.input_ids).pooler_output[0].float()).argmax())
                counts.update(cases=1, siglip=best in right, network=shares.index(max(shares)) in right)
    print(dict(counts), {name: f"{1000 * total / counts['icons']:.1f} ms an icon" for name, total in seconds.items()})


if __name__ == "__main__":
    with torch.no_grad():
        siglip()
