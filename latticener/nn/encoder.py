"""The contract that every encoder meets, and the names by which configs ask for them."""

import inspect
from collections.abc import Callable, Mapping
from importlib.metadata import entry_points
from typing import Any, TypeVar

from pydantic import ConfigDict, ValidationError, create_model
from torch import Tensor, nn

from latticener.config.model import BUILT_IN_ENCODERS
from latticener.errors import InputError
from latticener.ops.lattice.graph import Lattice

ENTRY_POINTS = "latticener.encoders"


class Encoder(nn.Module):
    """Turns the characters and the words of a lattice into a state for each character.

    It is built as `cls(input_size, word_size, hidden_size, **options)`. Its options are the
    constructor's keyword-only arguments, which a config gives as `model.encoder_options`.

    Attributes:
        output_size: the width of a state, which the constructor sets.
    """

    output_size: int

    def forward(self, chars: Tensor, words: Tensor, lattice: Lattice) -> Tensor:
        """chars [rows, input] and words [words, word size] -> states [rows, output]."""
        raise NotImplementedError

    def word_shares(self, chars: Tensor, words: Tensor, lattice: Lattice) -> Tensor:
        """For `explain`, each word's share of the cell that it arrives at, each way: [words, 2]."""
        return chars.new_zeros(lattice.num_words, 2)


Kind = TypeVar("Kind", bound=type[Encoder])

_registered: dict[str, type[Encoder]] = {}


def register_encoder(name: str) -> Callable[[Kind], Kind]:
    """A class decorator, after which a config may say `model.encoder: NAME`."""
    if not isinstance(name, str):
        raise TypeError('give the encoder a name, as in @register_encoder("mine")')
    if name in BUILT_IN_ENCODERS:
        raise ValueError(f"{name} is a built-in encoder; choose another name")

    def register(kind: Kind) -> Kind:
        if not (isinstance(kind, type) and issubclass(kind, Encoder)):
            raise TypeError(f"{kind!r} is not a subclass of latticener.nn.Encoder")
        _registered[name] = kind
        return kind

    return register


def registered_encoder(name: str) -> type[Encoder]:
    """Only an installed package that offers this name is imported, and never the name itself."""
    if name in _registered:
        return _registered[name]
    if name not in (offered := entry_points(group=ENTRY_POINTS)).names:
        known = ", ".join(dict.fromkeys([*BUILT_IN_ENCODERS, *_registered, *sorted(offered.names)]))
        raise InputError(
            f"the encoder {name!r} is not registered, and those that are are {known}",
            "Give the file that registers it with --code, import that file, or install its package",
        )
    register_encoder(name)(offered[name].load())
    return _registered[name]


def checked_options(name: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """All of an encoder's options, each of its annotated type, or else of its default's."""
    parameters = inspect.signature(registered_encoder(name), eval_str=True).parameters.values()
    fields: dict[str, Any] = {
        own.name: (_type_of(own), ... if own.default is own.empty else own.default)
        for own in parameters
        if own.kind is own.KEYWORD_ONLY
    }
    rules = ConfigDict(extra="forbid", coerce_numbers_to_str=True)
    schema = create_model(name, __config__=rules, **fields)
    try:
        return schema(**given).model_dump(mode="json")
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"model.encoder_options.{fault['loc'][0]} does not suit {name}: {fault['msg']}"
        raise InputError(cause, f"Its options are {', '.join(fields) or 'none'}") from error


def _type_of(parameter: inspect.Parameter) -> Any:
    if parameter.annotation is not parameter.empty:
        return parameter.annotation
    return Any if parameter.default in (parameter.empty, None) else type(parameter.default)
