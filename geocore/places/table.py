"""`geocore.resolve`: the resolver's answers as a pandas table."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from geocore.places.resolver import Context, Resolver, load_resolver


def resolve(
    texts: str | Iterable[Any],
    within: Context | Iterable[Any] = None,
    *,
    parts: bool = False,
    explain: bool = False,
    resolver: Resolver | None = None,
) -> pd.DataFrame:
    """A row a text, with a Series' index. `within` is as for `Resolver.resolve`.

    `parts` adds village, road, number, estate, building and room; `explain` adds `why`.
    """
    index = texts.index if isinstance(texts, pd.Series) else None
    columns = (resolver or load_resolver()).resolve(texts, within).columns(parts, explain)
    return pd.DataFrame(columns, index=index, dtype=object, copy=False)
