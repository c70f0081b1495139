"""Training, and planning with the result. One test uses SmolLM2-135M; the others, tiny random stand-ins."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from pcagent.app import exporting, tasks
from pcagent.app.factories import model_planner, planner_model
from pcagent.app.settings import Settings
from pcagent.app.training import ON_CPU, SEEING_ON_CPU, Options, train
from pcagent.core.actions import Finish, Type
from pcagent.core.errors import UserError
from pcagent.core.geometry import Point, Size
from pcagent.datasets.exporting.export import Export
from pcagent.datasets.exporting.samples import Needs, Samples
from pcagent.models.protocol import Jpeg, Message
from pcagent.prompts.planner import Style, planner_messages
from tests.support.samples import recorded, screen

FAMILIES = ["smolvlm", "qwen_2_5", "qwen_3"]


def briefings(episode, style):
    return [sample.briefing for sample in Samples(episode, style, Needs()).build()]


def decide(briefing, **flags):
    return model_planner(Settings.load(**flags)).decide(briefing)


def weights(folder):
    from safetensors.torch import load_file

    return load_file(next(folder.glob("*.safetensors")))


def test_the_default_model_learns_two_steps_and_its_adapter_answers_with_them(library, tmp_path):
    steps = ("type text: Ada", {"thought": "Now."}), ("finish", {"thought": "Now."})
    episode = recorded(library, "Greet Ada", *steps)
    record = train(
        (),
        tmp_path / "out",
        Options(epochs=4, learning_rate=1e-3, batch_size=1, screen_items=0, base=ON_CPU.base),
        print,
    )

    assert sum(record.losses[-2:]) < sum(record.losses[:2]) / 4
    decision = decide(briefings(episode, record.recipe.style)[0], model=f"local:{tmp_path / 'out'}")
    assert (decision.thought, decision.action) in [("Now.", Type("Ada")), ("Now.", Finish())]
    assert decision.usage.output_tokens < 20


def test_a_shared_prefix_gives_the_plain_loss_and_gradients_on_the_tokens_of_the_live_prompt(demonstrate, tmp_path):
    import torch

    from pcagent.models.local import encode
    from pcagent.training.packing import packed
    from pcagent.training.samples import IGNORED, read_samples
    from pcagent.training.trainer import PlannerTrainer
    from tests.support import tiny_models

    [episode], recipe = demonstrate("Ada"), Options(full=True).recipe((), ON_CPU, lambda _: False)
    exporting.export((), Export("trl", recipe.style), tmp_path / "data", print)
    (model, tokenizer), samples = tiny_models.llama(), read_samples(tmp_path / "data/train")
    each = [sample.inputs(tokenizer) for sample in samples]
    counts = [(inputs["labels"] != IGNORED).sum() for inputs in each]
    plain = sum(model(**inputs).loss * count for inputs, count in zip(each, counts, strict=True)) / sum(counts)
    trainer = PlannerTrainer(model, tokenizer, recipe, (samples, []), None, tmp_path / "checkpoints")
    shared = trainer.compute_loss(model, group := packed(each))

    assert (len(each), group["lengths"][0] > len("Task: Greet Ada")) == (3, True)
    assert shared.item() == pytest.approx(plain.item(), abs=1e-5)
    first_layer = model.model.layers[0].self_attn.k_proj.weight
    assert torch.allclose(*(torch.autograd.grad(loss, first_layer)[0] for loss in (plain, shared)), atol=1e-5)
    live = encode(tokenizer, planner_messages(recipe.style, briefings(episode, recipe.style)[1]))
    assert torch.equal(live["input_ids"][0], each[1]["input_ids"][each[1]["labels"] == IGNORED])
    assert not list((tmp_path / "data").rglob("*.png"))


def test_remembering_earlier_prompts_changes_no_reply(reader, monkeypatch):
    from pcagent.models.local import LocalModel

    monkeypatch.setattr("pcagent.models.local.MAX_TOKENS_ON_CPU", 12)
    prompts = [[Message("user", (text,))] for text in ("Task: one", "Task: one more", "Other", "Task: one", "Task")]
    remembering = LocalModel(reader)
    monkeypatch.setattr("pcagent.models.local.can_share_prefixes", lambda _: False)
    assert list(map(remembering.ask, prompts)) == list(map(LocalModel(reader).ask, prompts))
    with pytest.raises(UserError, match="cannot see pictures"):
        remembering.ask([Message("user", (screen(), "Well?"))])


def test_a_planner_goes_on_from_another_with_its_base_and_prompt(reader, demonstrate, tmp_path):
    demonstrate("Ada", "Bob")
    first = train((), tmp_path / "first", Options(reader, updates=6, learning_rate=0.02, screen_items=7), print)
    second = train((), tmp_path / "second", Options(updates=2, validation=0.5, start=tmp_path / "first"), print)
    assert (len(first.losses), second.recipe.style, second.recipe.base) == (6, first.recipe.style, reader)
    assert second.losses[0] < first.losses[0] - 0.3
    with pytest.raises(UserError, match="holds no trained planner"):
        train((), tmp_path / "third", Options(start=tmp_path), print)
    with pytest.raises(UserError, match="cannot give coordinates"):
        train((), tmp_path / "third", Options(reader, coordinates=True), print)


def test_a_gpu_gets_a_model_that_fits_and_one_that_torch_cannot_use_is_named(monkeypatch, tmp_path):
    from pcagent.app.training import _recipe
    from pcagent.models import weights
    from pcagent.training.folder import Folder

    monkeypatch.setattr("shutil.which", lambda name: name)
    monkeypatch.setattr("torch.version.cuda", None)
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(weights, "has_gpu", lambda: False)
    assert "for CPUs only" in weights.why_no_gpu()
    monkeypatch.setattr(weights, "has_gpu", lambda: True)
    monkeypatch.setattr(weights, "sees", lambda _: True)
    for gigabytes, size in (79, "8B"), (23.6, "4B"), (11, "2B"):
        monkeypatch.setattr(weights, "gpu_gigabytes", lambda gigabytes=gigabytes: gigabytes)
        assert size in _recipe((), Folder(tmp_path), Options()).base


@pytest.mark.parametrize("family", FAMILIES)
def test_drafting_from_the_prompt_changes_no_reply(family):
    from pcagent.models.local import drafting, encode
    from tests.support import tiny_models

    model, processor = getattr(tiny_models, family)()
    inputs = encode(processor, [Message("user", (screen(), "The quick brown fox jumps over the lazy dog"))])
    plain = model.generate(**inputs, max_new_tokens=24, suppress_tokens=[model.config.image_token_id])
    assert model.generate(**inputs, max_new_tokens=24, **drafting(model.config)).equal(plain)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_short_cuts_give_the_plain_loss_on_the_tokens_of_the_live_prompt(family, demonstrate, tmp_path):
    import torch

    from pcagent.models.local import encode
    from pcagent.training.features import Features
    from pcagent.training.samples import IGNORED, read_samples
    from pcagent.training.trainer import PlannerTrainer
    from tests.support import tiny_models

    [episode], recipe = demonstrate("Ada"), Options().recipe((), SEEING_ON_CPU)
    exporting.export((), Export("trl", recipe.style), tmp_path / "data", print)
    (model, processor), samples = getattr(tiny_models, family)(), read_samples(tmp_path / "data/train")
    features, sample, inputs = (
        Features(tmp_path / "features", model, processor),
        samples[1],
        samples[1].inputs(processor),
    )
    plain = model(**inputs).loss.item()
    assert Features.offered_by(model)
    trainer = PlannerTrainer(model, processor, recipe, (samples, []), None, tmp_path / "checkpoints")

    fast, other_picture = features.inputs(sample), features.inputs(samples[0])["mm_encoder_outputs"]
    assert trainer.compute_loss(trainer.model, fast).item() == pytest.approx(plain, abs=1e-5)
    mismatched = trainer.compute_loss(trainer.model, fast | {"mm_encoder_outputs": other_picture})
    assert mismatched.item() != pytest.approx(plain, abs=1e-5)
    live, learnt = (
        encode(processor, planner_messages(recipe.style, briefings(episode, recipe.style)[1])),
        inputs["labels"],
    )
    assert torch.equal(live["input_ids"][0], inputs["input_ids"][learnt == IGNORED])
    assert torch.equal(live["pixel_values"], inputs["pixel_values"])
    assert processor.decode(learnt[learnt != IGNORED]) == sample.row["completion"][0]["content"][0]["text"] + "<end>"


def test_a_model_without_the_short_cuts_learns_the_same(stand_in, demonstrate, tmp_path, monkeypatch):
    from transformers import Idefics3ForConditionalGeneration as Model

    demonstrate("Ada")
    fast = train((), tmp_path / "fast", Options(stand_in), print)
    forward = Model.forward
    monkeypatch.setattr(Model, "forward", lambda self, **inputs: forward(self, **inputs))
    monkeypatch.setattr("pcagent.training.features.Features.compute", None)
    assert train((), tmp_path / "plain", Options(stand_in), print).losses == pytest.approx(fast.losses, rel=0.01)


def test_bfloat16_learns_the_same_without_casting_the_adapters_inputs(stand_in, demonstrate, tmp_path, monkeypatch):
    import torch

    for module in ("trainer", "tuning"):
        monkeypatch.setattr(f"pcagent.training.{module}.best_dtype", lambda: torch.bfloat16)
    demonstrate("Ada", "Bob")
    options = Options(stand_in, epochs=2, validation=0.5)
    spared = train((), tmp_path / "spared", options, print)
    monkeypatch.delattr("pcagent.training.trainer.PlannerTrainer.train")
    assert train((), tmp_path / "cast", options, print) == spared


def test_an_interrupted_run_resumes_to_the_same_weights(stand_in, demonstrate, tmp_path, monkeypatch):
    monkeypatch.setattr("pcagent.training.trainer.FEWEST_UPDATES_BETWEEN", 3)
    episodes, options, out = demonstrate("Ada", "Bob"), Options(stand_in, validation=0.5), tmp_path / "out"
    straight = train((), tmp_path / "straight", options, print)

    def interrupt(line):
        if "after epoch 2" in line:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train((), out, options, interrupt)
    (out / "work/checkpoints/checkpoint-5").mkdir()  # Torn.
    with pytest.raises(UserError, match="was interrupted"):
        planner_model(Settings.load(model=f"local:{out}"))
    with pytest.raises(UserError, match="its epochs is 3"):
        train((), out, replace(options, epochs=4), print)
    demonstrate("Eve")
    said = []

    assert train((), out, options, said.append) == straight
    assert "Resuming from checkpoint-3." in said
    assert all(tensor.equal(weights(tmp_path / "straight")[name]) for name, tensor in weights(out).items())
    card = (out / "README.md").read_text(encoding="utf-8")
    assert all(episode.id in card for episode in episodes)
    assert (card.count("| train | 3 |"), card.count("| validation | 3 |"), len(straight.validation_losses)) == (1, 1, 3)
    assert not list(out.rglob("*.png"))


def test_full_tuning_leaves_the_vision_tower_as_it_was(stand_in, demonstrate, tmp_path):
    demonstrate("Ada")
    train((), tmp_path / "out", Options(stand_in, full=True, epochs=1), print)
    before, after = weights(Path(stand_in)), weights(tmp_path / "out")
    changed = {name for name in before if not before[name].equal(after[name])}
    assert changed == {name for name in before if "text_model" in name or "lm_head" in name}


def test_a_merged_folder_answers_like_its_adapter_and_serves_threads(stand_in, demonstrate, tmp_path, monkeypatch):
    monkeypatch.setattr("pcagent.models.local.MAX_TOKENS_ON_CPU", 12)
    monkeypatch.setattr("pcagent.models.local.best_dtype", lambda: "float32")
    demonstrate("Ada")
    out, options = tmp_path / "out", Options(stand_in, learning_rate=0.01)
    train((), out, options, print)
    train((), out, replace(options, merge=True), print)

    def ask(folder):
        model = planner_model(Settings.load(model=f"local:{folder}"))
        return model, model.ask([Message("user", (Jpeg.of(screen()), "Well?"))])

    with ThreadPoolExecutor(4) as pool:
        [(_, reply)] = set(pool.map(ask, [out] * 4))
    assert reply.cut_off
    assert reply == ask(out / "merged")[1] != ask(stand_in)[1]
    assert not (out / "merged/adapter_config.json").exists()


def test_a_served_planner_is_prompted_as_it_was_trained(stand_in, demonstrate, model, tmp_path, capsys):
    [episode], out = demonstrate("Ada"), tmp_path / "out"
    options = Options(stand_in, epochs=0.1, screenshot=Size(160, 160), coordinates=True)
    [*_, last] = briefings(episode, train((), out, options, print).recipe.style)
    model.plan("click (80, 50)", "finish")
    flags = {"base_url": model.flags[1], "model": model.flags[3], "dialect": str(out)}

    assert decide(last, **flags).action.target == Point(161, 101)
    assert "1. click (20, 10)" in model.said(0)
    assert [step.thought in model.said(0) for step in last.history] == [False, True]
    assert decide(last, **flags).action.kind == "finish"
    assert len(model.requests) == 2

    tasks.evaluate([], Settings.load(**flags), tmp_path / "scores", print)
    assert "screenshots up to 160x160" in capsys.readouterr().out

    (out / "pcagent.json").write_text(json.dumps({"format": 3}))
    with pytest.raises(UserError, match="newer pcagent"):
        decide(last, **flags)


def test_the_control_takes_away_the_thoughts(demonstrate, tmp_path):
    [episode] = demonstrate("Ada")
    exporting.export((), Export("trl", Style(thoughtless=True)), tmp_path / "data", print)
    rows = (tmp_path / "data/train/metadata.jsonl").read_text(encoding="utf-8")
    assert not any(json.dumps(entry.step.thought)[1:-1] in rows for entry in episode.annotated)


def test_bad_input_is_refused_before_the_first_update(stand_in, demonstrate, tmp_path):
    def refusal(out="out", **options):
        with pytest.raises(UserError) as caught:
            train((), tmp_path / out, Options(**{"base": stand_in, **options}), said.append)
        return str(caught.value)

    said = []
    assert "no episodes" in refusal()
    demonstrate("Ada")
    assert "There is no folder" in refusal(base=str(tmp_path / "absent"))
    assert "holds no model" in refusal(base=str(tmp_path))
    assert "above 0" in refusal(epochs=0)
    assert "is not empty" in refusal("pcagent")
    assert "the limit is 3." in refusal(max_length=3)
    assert not any(line.startswith("Update") for line in said)


@pytest.mark.parametrize("command", ["train --out out", "annotate --model local:."])
def test_without_torch_the_extra_is_named(command, tmp_path):
    script = "import sys; sys.modules['torch'] = None; from pcagent.cli import main; main()"
    result = subprocess.run([sys.executable, "-c", script, *command.split()], cwd=tmp_path, capture_output=True)
    assert (result.returncode, b"pcagent[train]" in result.stderr) == (2, True), result.stderr
