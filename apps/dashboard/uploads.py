"""An uploaded file, and which of its columns to read."""

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from geocore.formats import Source, table
from geocore.formats.columns import fold

TEXT_FILES = [".txt", ".jsonl", *table.EXTENSIONS]


def source_of(upload: UploadedFile | None) -> Source | None:
    return Source(upload.name, upload.getvalue()) if upload else None


def choose_columns(source: Source | None, usual: tuple[str, ...], label: str, most: int | None = None) -> list[str]:
    """Asked for only where a table has several."""
    header = table.stream_table(source, usual)[0] if source and source.extension in table.EXTENSIONS else []
    if len(header) < 2:
        return []
    return st.multiselect(label, header, [title for title in header if fold(title) in usual][:1], max_selections=most)
