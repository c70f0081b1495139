"""Stand-ins for real models: the real architectures, tiny and randomly initialised, with a token for each byte."""

import torch
import transformers as tf
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

SPECIAL = ["<pad>", "<turn>", "<end>", "<image>", "<video>", "<vision>", "</vision>"]
SPECIAL += ["<fake_token_around_image>", "<global-img>", "<end_of_utterance>"]
ID = {token: number for number, token in enumerate(SPECIAL)}
_PARTS = "{% for part in message.content %}{{ part.text if part.type == 'text' else '<image>' }}{% endfor %}"
TEMPLATE = (
    "{% for message in messages %}<turn>{{ message.role }}:" + _PARTS + "<end>{% endfor %}"
    "{% if add_generation_prompt %}<turn>assistant:{% endif %}"
)
LAYERS = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
TEXT = LAYERS | {"vocab_size": 256 + len(SPECIAL), "num_key_value_heads": 1, "max_position_embeddings": 4096}
TEXT |= {"pad_token_id": ID["<pad>"], "bos_token_id": None, "eos_token_id": ID["<end>"], "initializer_range": 0.2}


def tokenizer():
    vocabulary = {token: id for id, token in enumerate(SPECIAL + sorted(pre_tokenizers.ByteLevel.alphabet()))}
    inner = Tokenizer(models.BPE(vocabulary, []))
    inner.pre_tokenizer, inner.decoder = pre_tokenizers.ByteLevel(add_prefix_space=False), decoders.ByteLevel()
    inner.add_special_tokens(SPECIAL)
    named = {"image_token": "<image>", "video_token": "<video>"}
    return tf.TokenizersBackend(
        tokenizer_object=inner, pad_token="<pad>", eos_token="<end>", extra_special_tokens=named
    )


def smolvlm():
    torch.manual_seed(0)
    config = tf.Idefics3Config(
        vision_config=LAYERS | {"image_size": 32, "patch_size": 8, "initializer_range": 0.2},
        text_config=TEXT | {"model_type": "llama"},
        image_token_id=ID["<image>"],
        pad_token_id=ID["<pad>"],
    )
    pictures = tf.Idefics3ImageProcessorPil(size={"longest_edge": 64}, max_image_size={"longest_edge": 32})
    processor = tf.Idefics3Processor(pictures, tokenizer(), image_seq_len=4, chat_template=TEMPLATE)
    return tf.Idefics3ForConditionalGeneration(config), processor


def llama():
    """It only reads."""
    torch.manual_seed(0)
    words = tokenizer()
    words.chat_template = TEMPLATE.replace(_PARTS, "{{ message.content }}")
    return tf.LlamaForCausalLM(tf.LlamaConfig(**TEXT)), words


def qwen_2_5():
    vision = {"fullatt_block_indexes": [1]}
    return _qwen(tf.Qwen2_5_VLForConditionalGeneration, tf.Qwen2_5_VLProcessor, vision)


def qwen_3():
    return _qwen(tf.Qwen3VLForConditionalGeneration, tf.Qwen3VLProcessor, {"deepstack_visual_indexes": [0]})


def _qwen(model_class, processor_class, vision):
    class StillsOnly(processor_class):
        """The video processor needs torchvision."""

        def check_argument_for_proper_class(self, name, argument):
            pass

    torch.manual_seed(0)
    tower = {"depth": 2, "hidden_size": 32, "intermediate_size": 64, "num_heads": 2, "out_hidden_size": 32}
    rope = {"rope_type": "default", "rope_theta": 10000, "mrope_section": [4, 2, 2]}
    config = model_class.config_class(
        vision_config=tower | vision | {"patch_size": 14, "initializer_range": 0.2},
        text_config=TEXT | {"head_dim": 16, "rope_parameters": rope},
        image_token_id=ID["<image>"],
        video_token_id=ID["<video>"],
        vision_start_token_id=ID["<vision>"],
        vision_end_token_id=ID["</vision>"],
    )
    template = TEMPLATE.replace("<image>", "<vision><image></vision>")
    return model_class(config), StillsOnly(tf.Qwen2VLImageProcessorPil(), tokenizer(), None, chat_template=template)
