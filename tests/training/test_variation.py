import random
import re

from pcagent.app.training import ON_CPU


def sample(values, prompt, reply):
    from pcagent.training.samples import Sample

    def chat(text):
        return [{"role": "user", "content": [{"type": "text", "text": text}]}]

    return Sample(None, {"prompt": chat(prompt), "completion": chat(reply), "values": values})


def texts(each):
    return [each.row[key][0]["content"][0]["text"] for key in ("prompt", "completion")]


def test_a_value_gets_one_new_word_throughout_and_the_replies_own_words_stay(monkeypatch):
    from pcagent.models.weights import load_processor
    from pcagent.training.variation import Variation

    monkeypatch.setattr("pcagent.training.variation.VARIED_SHARE", 1)
    values = "Oslo 4711 12 finish"
    steps = [sample(values, "12. oslo, not Osloer: 4711", "fill with: Oslo 4711"), sample(values, "OSLO", "finish")]
    variation = Variation([*steps, sample("Bern", "Bern", "finish")], load_processor(ON_CPU.base))

    first, second = map(texts, variation.of(steps, random.Random(1)))
    word, number = re.fullmatch(r"12\. ([a-z]+), not Osloer: (\d{4})", first[0]).groups()
    assert (word != "oslo", number != "4711") == (True, True)
    assert (first[1], second) == (f"fill with: {word.capitalize()} {number}", [word.upper(), "finish"])
    assert texts(variation.of(steps, random.Random(2))[0]) != first
