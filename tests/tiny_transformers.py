"""Randomly initialised Hugging Face encoders, with each family of tokeniser."""

from string import ascii_lowercase, digits

import torch

from tests import toy

KINDS = "bert", "roberta", "xlm-roberta"
CHARACTERS = sorted(
    {*"".join(d.text for d in toy.sentences(200, seed=0)), *ascii_lowercase, *digits, '"'}
)


def save(kind, folder):
    """Its windows hold 28 tokens."""
    import transformers

    tokeniser = _tokeniser(kind)
    config = transformers.AutoConfig.for_model(
        kind,
        vocab_size=len(tokeniser),
        pad_token_id=tokeniser.pad_token_id,
        hidden_size=16,
        intermediate_size=16,
        num_hidden_layers=1,
        num_attention_heads=2,
        max_position_embeddings=32,
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    tokeniser.save_pretrained(folder)
    return folder


def _tokeniser(kind):
    from tokenizers.pre_tokenizers import ByteLevel
    from transformers import BertTokenizer, RobertaTokenizer, XLMRobertaTokenizer

    def numbered(*tokens):
        return {token: number for number, token in enumerate(tokens)}

    if kind == "bert":
        special = "[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"
        vocabulary = numbered(*special, *CHARACTERS, "2019", "hello", "##s")
        return BertTokenizer(vocab=vocabulary, do_lower_case=False)
    special = "<s>", "<pad>", "</s>", "<unk>", "<mask>"
    if kind == "roberta":
        return RobertaTokenizer(vocab=numbered(*special, *sorted(ByteLevel.alphabet())), merges=[])
    pieces = *special, "▁", *CHARACTERS, "北京", "▁hello"
    return XLMRobertaTokenizer(vocab=[(piece, -1.0) for piece in pieces])
