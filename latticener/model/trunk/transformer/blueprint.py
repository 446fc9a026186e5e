"""Opens a Hugging Face encoder, and describes it so that it can be built again offline."""

import json
import logging
from typing import Any, NamedTuple

from latticener.errors import InputError, import_extra

logger = logging.getLogger("latticener")

_MAX_TOKENS = 512


class Blueprint(NamedTuple):
    """A transformer apart from its weights, in plain JSON types.

    Attributes:
        config, tokeniser: as `transformers` and `tokenizers` write them.
        opening, closing: the special tokens around a window.
        unknown: the token for a character that has none.
        limit: the most tokens in a window, without the special ones.
        layers: how many of the last layers are averaged into a character's vector.
    """

    config: dict[str, Any]
    tokeniser: str
    opening: list[int]
    closing: list[int]
    unknown: int
    limit: int
    layers: int

    def build(self) -> Any:
        """The `transformers` model, with random weights."""
        library = import_extra("transformers", "transformers")
        config = library.AutoConfig.for_model(**self.config)
        return library.AutoModel.from_config(config, trust_remote_code=False)


def open_pretrained(
    source: str, frozen: bool, key: str = "model.transformer"
) -> tuple[Blueprint, Any]:
    """Open a model's folder, or fetch it by name. Code that comes with it is never run."""
    library, name = import_extra("transformers", "transformers"), f"{key} {source}"
    logger.info(f"Loading the transformer {source}")
    verbosity = library.logging.get_verbosity()
    library.logging.set_verbosity_error()  # It would list the pretraining head as unused.
    try:
        tokeniser = library.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        body, report = library.AutoModel.from_pretrained(
            source, trust_remote_code=False, output_loading_info=True
        )
    except Exception as error:  # Its errors share no base class.
        reason = str(error).strip().partition("\n")[0]
        raise InputError(
            f"{name} cannot be loaded ({reason})",
            "Check the spelling. With no network, download it elsewhere and name its folder",
        ) from error
    finally:
        library.logging.set_verbosity(verbosity)
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        raise InputError(
            f"{name} lacks {len(missing)} of its weights, such as {missing[0]}",
            "Check that its config.json and its weights belong together",
        )
    return _describe(name, body.config, tokeniser, frozen), body


def _describe(name: str, config: Any, tokeniser: Any, frozen: bool) -> Blueprint:
    unknown = _present(tokeniser.unk_token_id, tokeniser.mask_token_id, tokeniser.pad_token_id)
    if config.is_encoder_decoder or not tokeniser.is_fast or not unknown:
        raise InputError(
            f"{name} is not an encoder with a fast tokeniser",
            "Name one such as google-bert/bert-base-chinese",
        )
    if len(tokeniser) <= len(tokeniser.all_special_ids):
        cause = f"{name} has no vocabulary"
        raise InputError(cause, "Put the tokeniser's files in its folder")
    opening, closing = _present(tokeniser.cls_token_id), _present(tokeniser.sep_token_id)
    limits = [_MAX_TOKENS, tokeniser.model_max_length]
    if (positions := getattr(config, "max_position_embeddings", 0)) > 0:
        limits.append(positions - 2)  # RoBERTa keeps two for itself.
    settings = json.loads(config.to_json_string(use_diff=False))
    settings.pop("_name_or_path", None)
    return Blueprint(
        config=settings,
        tokeniser=tokeniser.backend_tokenizer.to_str(),
        opening=opening,
        closing=closing,
        unknown=unknown[0],
        limit=min(limits) - len(opening) - len(closing),
        # Left frozen, the last layer is still bent on guessing masked tokens.
        layers=max(1, config.num_hidden_layers // 3) if frozen else 1,
    )


def _present(*tokens: int | None) -> list[int]:
    return [token for token in tokens if token is not None]
