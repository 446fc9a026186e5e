"""Tag a column of a Spark data frame."""

from datetime import date

import pandas as pd
from pyspark.sql import DataFrame
from pyspark.sql.functions import pandas_udf

from latticener.document import ENTITY_FIELDS
from latticener.integrations.cells import AnyModel, CellTagger, check_columns
from latticener.tagging.tagger import Types

__all__ = ["tag"]

_KINDS = {int: "int", float: "double", str: "string"}
_FIELDS = ", ".join(f"{name}: {_KINDS[kind]}" for name, kind in ENTITY_FIELDS.items())
_ENTITIES = f"array<struct<{_FIELDS}>>"


def tag(
    frame: DataFrame,
    column: str = "text",
    model: AnyModel = "general",
    *,
    output: str = "entities",
    threshold: float = 0.0,
    types: Types = None,
    today: date | None = None,
) -> DataFrame:
    """The frame with a column of each text's entities, which is null where the text is."""
    check_columns(frame.columns, column, output)
    tagger = CellTagger(model, threshold, types, today)

    def entities(texts: pd.Series) -> pd.Series:
        return pd.Series(tagger(texts.to_numpy(object, na_value=None)), dtype=object)

    # Spark would otherwise tag a row again for each filter or column that uses its entities.
    function = pandas_udf(entities, _ENTITIES).asNondeterministic()
    quoted = "`{}`".format(column.replace("`", "``"))
    return frame.withColumn(output, function(frame[quoted].cast("string")))
