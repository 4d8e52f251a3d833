"""Rebuilds the base vectors in data/vectors/.

Characters come from bert-base-chinese's embeddings, words from the fastText vectors in spaCy's zh_core_web_md,
frequencies and parts of speech from jieba's dictionary, and the kinds of divisions from the gazetteer.
Needs `pip install spacy` and the folder of zh_core_web_md 3.8.
"""

import re
import string
import unicodedata
from pathlib import Path

import jieba
import numpy as np
import opencc
import typer
from safetensors.numpy import save
from spacy.vocab import Vocab
from transformers import AutoModel, AutoTokenizer

from geocore.places.gazetteer import load_gazetteer
from geocore.places.naming import Level
from geocore.tagging.lexicon import KINDS, LONGEST_WORD, Lexicon, base_vectors, hash_words
from geocore.tagging.settings import BERT

CHARACTER_SIZE, WORD_SIZE, COMMON_WORDS = 96, 48, 160_000
WORD = re.compile(f"[\u4e00-\u9fff]{{2,{LONGEST_WORD}}}")
PARTS_OF_SPEECH = {
    **{"nr": "person", "ns": "place", "nt": "organisation", "nz": "proper", "n": "noun", "v": "verb"},
    **dict.fromkeys("fs", "direction"),
    **dict.fromkeys("mqt", "number"),
    **dict.fromkeys("cdpru", "function"),
}
simplify = opencc.OpenCC("t2s").convert


def fold(character: str) -> str:
    """One form for width, case, traditional characters and spaces. Only 0 and 1 say anything about a number."""
    if character.isspace():
        return "\n" if character in "\r\n" else " "
    if unicodedata.category(character) == "No":  # ① numbers a list, and is no part of a number beside it
        return character
    plain = simplify(unicodedata.normalize("NFKC", character).lower())
    return "2" if plain in tuple("23456789") else plain if len(plain) == 1 else character


def principal_components(vectors: np.ndarray, size: int, spread: float) -> np.ndarray:
    centred = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-6)
    centred -= centred.mean(0)
    left, strengths, _ = np.linalg.svd(centred, full_matrices=False)
    reduced = left[:, :size] * np.sqrt(strengths[:size])
    return reduced * spread / reduced.std()


def with_unknown(rows: np.ndarray | list, dtype: type) -> np.ndarray:
    return np.insert(np.asarray(rows, dtype), 0, 0, axis=0)


def divisions() -> dict[str, str]:
    """Names of divisions in China, with their kind. The higher level has a name that two share."""
    gazetteer = load_gazetteer()
    names = sorted((n for n in gazetteer.names() if not gazetteer[n.code].abroad), key=lambda name: -name.level)
    short = {name.stem: "short division" for name in names if name.level != Level.TOWNSHIP}
    return short | {name.stem + name.suffix: Level(name.level).name.lower() for name in names}


def main(zh_core_web_md: Path) -> None:
    vocab = Vocab().from_disk(zh_core_web_md / "vocab")
    rows = {vocab.strings[key]: row for key, row in vocab.vectors.key2row.items()}  # the commonest first
    entries = [line.decode().split() for line in jieba.get_dict_file()]
    counts = {word: int(count) for word, count, _ in entries}
    kinds = {word: PARTS_OF_SPEECH.get(part[:2]) or PARTS_OF_SPEECH.get(part[0], "other") for word, _, part in entries}
    total = sum(counts.values())

    tokens = AutoTokenizer.from_pretrained(BERT).get_vocab()
    embeddings = AutoModel.from_pretrained(BERT).get_input_embeddings().weight.detach().numpy()
    tokens |= {
        "“": tokens['"'],
        "”": tokens['"'],
        "—": tokens["-"],
        "…": tokens["."],
        " ": tokens[","],
        "\n": tokens["。"],
    }
    wanted = {*(token for token in tokens if len(token) == 1), *string.punctuation}
    characters = sorted(c for c in wanted if ord(c) < 0xFFFF and fold(c) == c and c in tokens)
    number = {character: position for position, character in enumerate(characters, 1)}
    points = (chr(point) if point and not 0xD800 <= point < 0xE000 else "\ufffd" for point in range(0x10000))
    character_ids = np.array([number.get(fold(character), 0) for character in points], np.uint16)
    character_vectors = principal_components(embeddings[[tokens[c] for c in characters]], CHARACTER_SIZE, 0.4)

    kinds |= (named := divisions())
    common = [word for word in rows if WORD.fullmatch(word)][:COMMON_WORDS]
    proper = [word for word in rows if kinds.get(word) in ("person", "place", "organisation")]
    words = [w for w in (*named, *common, *proper) if WORD.fullmatch(w) and all(c in number for c in w)]
    hashes, first = np.unique(hash_words(character_ids, words), return_index=True)
    words = [words[position] for position in first]

    def costs(names: list[str]) -> np.ndarray:
        return np.log(total) - np.log([counts.get(name, 20 if name in named else 2) for name in names])

    lexicon = Lexicon(
        character_ids=character_ids,
        character_costs=costs(["", *characters]).round().astype(np.uint8),
        word_hashes=with_unknown(hashes, np.uint64),
        word_costs=with_unknown(costs(words).round(), np.uint8),
        word_kinds=with_unknown([KINDS.index(kinds.get(word, "none")) for word in words], np.uint8),
        word_rows=with_unknown([rows.get(word, -1) + 1 for word in words], np.uint16),
        word_vectors=with_unknown(principal_components(np.array(vocab.vectors.data), WORD_SIZE, 0.4), np.float16),
    )
    base_vectors().mkdir(exist_ok=True)
    lexicon.save(base_vectors() / "lexicon.safetensors")
    (base_vectors() / "characters.safetensors").write_bytes(
        save({"vectors": with_unknown(character_vectors, np.float16)})
    )
    print(f"{len(characters):,} characters and {len(words):,} words")


if __name__ == "__main__":
    typer.run(main)
