"""Scores the designs that the grounder's ranker and icon network were chosen over, on the dev split.

python -m benchmarks.grounding.training.alternatives encoder     # a sentence encoder alone, and as more evidence
python -m benchmarks.grounding.training.alternatives siglip      # SigLIP 2 against the icon network
"""

import sys
import time
from collections import Counter
from dataclasses import replace

import torch
from transformers import AutoImageProcessor, AutoModel, AutoTokenizer

from benchmarks.grounding.training.lexicon import ENCODER
from benchmarks.grounding.training.ranker import SUITES, examples_of, held_out, report
from pcagent.evaluation.scene import scenes
from pcagent.grounding.describe import describe
from pcagent.grounding.description import Description
from pcagent.grounding.lexicon import depiction, stem
from pcagent.grounding.names import is_icon
from pcagent.vision.icons import name_icon

SIGLIP = "google/siglip2-base-patch16-224"
ICON_SCENES = "chromium-settings", "django-customer", "featherpad-replace", "gimp-new-image", "python-docs-contents"


def embedded(texts):
    tokenizer, model = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER, dtype="bfloat16")
    texts, vectors = sorted(set(texts), key=len), []
    for start in range(0, len(texts), 64):
        batch = tokenizer(texts[start : start + 64], padding=True, truncation=True, max_length=24, return_tensors="pt")
        vectors += torch.nn.functional.normalize((model(**batch)[0].float() * batch.attention_mask[..., None]).sum(1))
    return dict(zip(texts, vectors, strict=True))


def encoder():
    """On the programs that the first rules were not fitted to."""
    chosen = [scene for scene in scenes("dev") if scene.application not in (*SUITES, "chromium", "editor")]
    screens = {scene.path: [e for e in scene.frozen().elements() if e.caption and not e.covered] for scene in chosen}
    examples = [example for scene in scenes("dev") for example in examples_of(scene, scene.frozen(), "accessibility")]
    examples = [example for example in examples if example.source != "written"]
    texts = [describe(element) for elements in screens.values() for element in elements]
    texts += [describe(option.elements[0]) for example in examples for option in example.options]
    texts += [case.description for scene in chosen for case in scene.cases]
    vectors = embedded([*texts, *(example.case.description for example in examples)])
    for least in 0, 0.7, 0.8, 0.9:
        counts = Counter()
        for scene in chosen:
            for case in scene.cases:
                cosines = [float(vectors[case.description] @ vectors[describe(e)]) for e in screens[scene.path]]
                best = screens[scene.path][cosines.index(max(cosines))]
                counts.update(cases=1, present=bool(case.boxes))
                if max(cosines) >= least and best.enabled:
                    counts["hit" if any(box.contains(best.box.centre) for box in case.boxes) else "wrong"] += 1
        print(f"the encoder alone, cosine from {least}: {dict(counts)}")

    def with_cosine(example, option):
        cosine = float(vectors[example.case.description] @ vectors[describe(option.elements[0])])
        return replace(option, features=option.features | {"cosine": 0 if option.features["exact"] else cosine})

    print("The ranker:")
    report(examples, held_out(examples))
    print("The ranker, with the cosine as more evidence:")
    examples = [replace(each, options=[with_cosine(each, option) for option in each.options]) for each in examples]
    report(examples, held_out(examples))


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
        {"encoder": encoder, "siglip": siglip}[sys.argv[1]]()
