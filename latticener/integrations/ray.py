"""Tag a column of a Ray dataset."""

from datetime import date

import pyarrow as pa
import ray
from ray.data import ActorPoolStrategy, Dataset

from latticener.document import ENTITY_FIELDS
from latticener.integrations.cells import AnyModel, CellTagger, check_columns
from latticener.tagging.tagger import Types

__all__ = ["tag"]

_BATCH_ROWS, _BLOCK_ROWS = 2000, 20_000
# Stated, since a batch with no entities would give another type.
_KINDS = {int: pa.int32(), float: pa.float64(), str: pa.string()}
_ENTITIES = pa.list_(pa.struct({name: _KINDS[kind] for name, kind in ENTITY_FIELDS.items()}))


def tag(
    dataset: Dataset,
    column: str = "text",
    model: AnyModel = "general",
    *,
    output: str = "entities",
    threshold: float = 0.0,
    types: Types = None,
    today: date | None = None,
    workers: int | None = None,
) -> Dataset:
    """The dataset with a column of each text's entities, which is null where the text is.

    Args:
        workers: how many actors, of one core each. Left out, Ray adds them as it finds room.
    """
    # An actor takes whole blocks, and a table of short texts may come as one.
    return dataset.repartition(target_num_rows_per_block=_BLOCK_ROWS).map_batches(
        _Tagging,
        fn_constructor_args=(ray.put(CellTagger(model, threshold, types, today)), column, output),
        batch_format="pyarrow",
        batch_size=_BATCH_ROWS,
        compute=ActorPoolStrategy(size=workers),
        num_cpus=1,
    )


class _Tagging:
    def __init__(self, tagger: "ray.ObjectRef[CellTagger]", column: str, output: str) -> None:
        self._tagger, self._column, self._output = ray.get(tagger), column, output

    def __call__(self, table: pa.Table) -> pa.Table:
        check_columns(table.column_names, self._column, self._output)
        found = self._tagger(table[self._column].to_pylist())
        return table.append_column(self._output, pa.array(found, _ENTITIES))
