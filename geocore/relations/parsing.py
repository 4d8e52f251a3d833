"""Parses sentences with spaCy, each span being one token."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from geocore.errors import InputError, missing_extra
from geocore.records import Record
from geocore.requirements import python_command

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc, Token

WEB_MODELS = ("zh", "en")  # spaCy's other languages have models trained on news


class Parse(NamedTuple):
    """`places` has the token of each span. A list is read as its first member: `leaders` has that one's token."""

    places: list["Token"]
    leaders: list["Token"]
    numbers: set[int]  # of the tokens in `places`


def model_name(language: str) -> str:
    return f"{language}_core_{'web' if language in WEB_MODELS else 'news'}_sm"


@cache
def load_parser(language: str) -> "Language":
    name = model_name(language)
    try:
        import spacy

        return spacy.load(name, exclude=["ner"])
    except ImportError as error:
        raise missing_extra("Parsing for F2 and F3", "spacy") from error
    except OSError as error:
        download = python_command("spacy", "download", name)
        raise InputError(f"F2 and F3 need a spaCy model for the language {language!r}. Run: {download}") from error


def parse(records: Sequence[Record], language: str) -> Iterator[Parse]:
    parser = load_parser(language)
    for doc, numbers in parser.pipe((_tokens(parser, record) for record in records), as_tuples=True, batch_size=64):
        places = [doc[number] for number in numbers]
        leaders: dict[int, Token] = {}
        for token in places:
            leaders[token.i] = leaders.get(token.head.i, token.head) if token.dep_ == "conj" else token
        yield Parse(places, [leaders[token.i] for token in places], set(numbers))


def _tokens(parser: "Language", record: Record) -> tuple["Doc", list[int]]:
    from spacy.tokens import Doc

    def cut(text: str) -> list[str]:
        return [token.text for token in parser.tokenizer(text.strip()) if not token.is_space]

    words, numbers, done = list[str](), [], 0
    for span in record.spans:
        words += cut(record.text[done : span.start])
        numbers.append(len(words))
        words.append(record.text[span.start : span.end])
        done = max(done, span.end)
    return Doc(parser.vocab, words + cut(record.text[done:])), numbers
