"""A user's own word vectors, in word2vec text format."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from geocore.errors import InputError
from geocore.formats import Source
from geocore.tagging.lexicon import LONGEST_WORD, Lexicon, hash_words

# Such files list the commonest words first, and every vector that is kept goes into the model's folder.
MOST_WORDS = 200_000


def with_word_vectors(base: Lexicon, path: Path) -> Lexicon:
    """Their words and vectors. Frequencies and kinds stay for the words that the base lexicon has."""
    words, vectors = _read(Source.open(path))
    theirs = hash_words(base.character_ids, words)
    hashes, first = np.unique(np.concatenate([base.word_hashes, theirs]), return_index=True)
    rows = np.zeros(len(hashes), np.uint32)
    rows[np.searchsorted(hashes, theirs[::-1])] = np.arange(len(theirs), 0, -1)
    scaled = vectors * base.word_vectors.astype(np.float32).std() / (vectors.std() or 1)
    return replace(
        base,
        word_hashes=hashes,
        word_costs=np.pad(base.word_costs, (0, len(theirs)), constant_values=base.word_costs.max())[first],
        word_kinds=np.pad(base.word_kinds, (0, len(theirs)))[first],
        word_rows=rows,
        word_vectors=np.insert(scaled, 0, 0, axis=0).astype(np.float16),
    )


def _read(source: Source) -> tuple[list[str], np.ndarray]:
    vectors: dict[str, np.ndarray] = {}
    size = 0
    for number, line in enumerate(source.each_line(), 1):
        word, *numbers = line.split() or [""]
        is_header = not vectors and len(numbers) == 1 and word.isdecimal()
        if is_header or not 2 <= len(word) <= LONGEST_WORD or line[0].isspace():
            continue
        size = size or len(numbers)
        try:
            vectors.setdefault(word, np.asarray_chkfinite(numbers, np.float32).reshape(size or 1))
        except ValueError as error:
            raise InputError(
                f"{source.at(number)}: expected a word and {size or 'its'} numbers, with spaces between."
            ) from error
        if len(vectors) == MOST_WORDS:
            break
    if not vectors:
        raise InputError(
            f"{source.name}: there is no word of 2 to {LONGEST_WORD} characters. Give word vectors as text."
        )
    return list(vectors), np.array(list(vectors.values()))
