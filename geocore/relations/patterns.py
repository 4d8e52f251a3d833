"""Reads a file of patterns, whose language docs/rules.md describes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from geocore.errors import InputError
from geocore.formats.source import Source

# In the text that patterns search, each place is one private-use character, which tells its kind.
FIRST_SYMBOL, LAST_SYMBOL = "\U000f0000", "\U000f0fff"
ANY_PLACE = f"{FIRST_SYMBOL}-{LAST_SYMBOL}"
TOPIC, SUBJECT = "T", "S"

_DEFINITION = re.compile(r"(kind|words|types)\s+([a-z_]+)\s*=\s*(.+)")
_WORDS = re.compile(r"\{([a-z_]+)\}")
_PLACE = re.compile(r"(?<!\?P)(?<!\(\?)<([A-R]?)(?::([a-z_|]+))?>")
_END = re.compile(r"([A-T])(?::([a-z_|]+))?")


class End(NamedTuple):
    """A place of the pattern, the topic or the subject. `symbols` are the kinds that it may have, if not any."""

    slot: str
    symbols: str


class Statement(NamedTuple):
    """`label` is a type or, if `types` is given, the name of the words that choose it."""

    head: End
    label: str
    tail: End
    types: dict[str, str] | None


@dataclass
class Rule:
    source: str
    pattern: re.Pattern[str]
    statements: list[Statement] = field(default_factory=list)
    keep: str | None = None  # the place that then stands for the whole match; empty if nothing does
    join: bool = False


class Patterns:
    def __init__(self, source: Source) -> None:
        self.rules: list[Rule] = []
        self._kinds: dict[str, re.Pattern[str]] = {}
        self._words: dict[str, str] = {}
        self._types: dict[str, dict[str, str]] = {}
        for number, line in enumerate(map(str.strip, source.lines()), 1):
            try:
                if definition := _DEFINITION.fullmatch(line):
                    self._define(*definition.groups())
                elif line and not line.startswith("#"):
                    self.rules.append(self._rule(line))
            except re.error as error:
                raise InputError(f"{source.at(number)}: the pattern is broken ({error.msg}). Fix it.") from error
            except InputError as error:
                raise InputError(f"{source.at(number)}: {error}") from error
        if not self.rules:
            raise InputError(f"{source.name}: there are no rules. Write one a line, as in: <A>位于<B> => B contains A")

    def symbol(self, label: str, name: str) -> str:
        """That of the first kind that fits."""
        written = f"{label}:{name}"
        number = next((number for number, kind in enumerate(self._kinds.values(), 1) if kind.fullmatch(written)), 0)
        return chr(ord(FIRST_SYMBOL) + number)

    def _define(self, what: str, name: str, value: str) -> None:
        if what == "kind":
            self._kinds[name] = re.compile(self._with_words(value))
        elif what == "words":
            self._words[name] = self._with_words(value)
            re.compile(self._words[name])
        elif all(re.fullmatch("[^:]+:[^:]+", pair) for pair in value.split()):
            self._types[name] = dict(pair.split(":") for pair in value.split())
        else:
            raise InputError("write each word with its type, as in 东:east 西:west.")

    def _with_words(self, pattern: str) -> str:
        return _WORDS.sub(lambda name: f"(?:{self._words[name[1]]})" if name[1] in self._words else name[0], pattern)

    def _symbols(self, kinds: str | None) -> str:
        numbers = {kind: number for number, kind in enumerate(["other", *self._kinds])}
        names = kinds.split("|") if kinds else []
        if unknown := [name for name in names if name not in numbers]:
            raise InputError(f"there is no kind {unknown[0]!r}. Define it above, or choose from: {', '.join(numbers)}.")
        return "".join(chr(ord(FIRST_SYMBOL) + numbers[name]) for name in names)

    def _rule(self, line: str) -> Rule:
        written, arrow, actions = line.rpartition("=>")
        if not arrow:
            raise InputError("a rule is a pattern, then =>, then what it says, as in: <A>位于<B> => B contains A")

        def place(match: re.Match[str]) -> str:
            symbols = f"[{self._symbols(match[2]) or ANY_PLACE}]"
            return f"(?P<{match[1]}>{symbols})" if match[1] else symbols

        def typed_words(match: re.Match[str]) -> str:
            if match[1] not in self._types:
                raise InputError(f"there are no words or types named {match[1]!r}. Define them above.")
            words = sorted(self._types[match[1]], key=len, reverse=True)
            return f"(?P<{match[1]}_{match.start()}>{'|'.join(map(re.escape, words))})"

        pattern = _PLACE.sub(place, self._with_words(written.strip()).replace("[^<>", f"[^{ANY_PLACE}"))
        rule = Rule(line, re.compile(_WORDS.sub(typed_words, pattern)))
        for action in re.split("[,，]", actions):
            self._act(rule, action.split())
        return rule

    def _act(self, rule: Rule, action: list[str]) -> None:
        match action:
            case ["forget"]:
                rule.keep = ""
            case ["keep" | "join" as verb, slot] if slot in rule.pattern.groupindex:
                rule.keep, rule.join = slot, verb == "join"
            case [head, label, tail]:
                name = label.strip("{}")
                if name != label and not any(typed_groups(rule.pattern, name)):
                    raise InputError(f"the pattern has no {label} that is defined by types. Add it, or name a type.")
                types = self._types[name] if name != label else None
                rule.statements.append(Statement(self._end(rule, head), name, self._end(rule, tail), types))
            case _:
                raise InputError(
                    f"{' '.join(action)!r} is not understood. Write HEAD TYPE TAIL, forget, or keep or join with a "
                    "place of the pattern."
                )

    def _end(self, rule: Rule, written: str) -> End:
        end = _END.fullmatch(written)
        if not end or end[1] not in (*rule.pattern.groupindex, TOPIC, SUBJECT):
            raise InputError(f"{written!r} is neither a place of the pattern, such as A for <A>, nor T or S.")
        return End(end[1], self._symbols(end[2]))


def typed_groups(pattern: re.Pattern[str], name: str) -> Iterator[str]:
    """The groups that stand for each {name} in a pattern."""
    return (group for group in pattern.groupindex if group.rpartition("_")[0] == name)
