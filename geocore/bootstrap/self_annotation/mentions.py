"""Finds a hierarchy's names in a text."""

import logging
import re
from collections import defaultdict
from functools import cache
from itertools import accumulate, groupby
from typing import NamedTuple

import jieba
from ahocorasick_rs import AhoCorasick

from geocore.bootstrap.self_annotation.hierarchy import CHINESE, Form, Hierarchy, Reading
from geocore.places.gazetteer import load_language
from geocore.places.weights import FOLLOWERS, INSTITUTION, NAMESAKE, TRADE

# After a short form, these make it part of another name: 成都平原, 南京路, 武汉大学.
_LONGER_NAME = re.compile(
    "|".join(word for word, kind in FOLLOWERS.items() if kind in (NAMESAKE, TRADE, INSTITUTION) and word != "政府")
    + "|[山河江湖海湾岛峰岭溪错寺塔桥关峡话籍府郡](?![民地区流水])|大桥"
    "|平原|盆地|高原|丘陵|走廊|[半群列本]岛|三角洲|沙漠|草原|[谷湿]地|山[脉地区系]|铁路|油田|医院"
    "|石[窟刻]|[古故老]城|温泉|火山|地震|会议|事变|条约|战役|日报|电视台|[上中下]游|[东南西北两][岸麓坡源]|流域|[河江]口"
    "|[^\\W的是有在和与及等为以]{0,4}(?:[厂矿岭]|水[库利电]|电站|保护区|风景区|开发区)"
)
# What may follow a doubtful short form: 温泉 is a township only where nothing else is being said.
_CLOSER = re.compile(r"\W|$|\d|[的是有在和与及等为两]|境|一带|附近|位于")


class Mention(NamedTuple):
    start: int
    end: int
    readings: list[Reading]

    @property
    def doubtful(self) -> bool:
        return all(reading.doubtful for reading in self.readings)


class MentionFinder:
    def __init__(self, hierarchy: Hierarchy) -> None:
        self._readings: dict[str, list[Reading]] = defaultdict(list)
        for name, readings in hierarchy.readings.items():
            self._readings[name.translate(_simplified())] += readings
        self._names = list(self._readings)
        self._automaton = AhoCorasick(self._names)

    def find(self, text: str) -> list[Mention]:
        """From the left, the longest name that is a word of the text. A doubtful one needs its parent there too."""
        plain = text.translate(_simplified())
        matches = self._automaton.find_matches_as_indexes(plain, overlapping=True)
        found = [Mention(start, end, self._readings[self._names[number]]) for number, start, end in matches]
        found.sort(key=lambda mention: (mention.start, -mention.end))
        edges = _word_edges(plain) if found else set()
        firm = _whole_words(plain, [mention for mention in found if not mention.doubtful], edges)
        named = {reading.place for mention in firm for reading in mention.readings if not reading.doubtful}
        supported = (
            mention._replace(
                readings=[r for r in mention.readings if not (r.doubtful and named.isdisjoint(r.place.parents))]
            )
            for mention in found
        )
        return _whole_words(plain, [mention for mention in supported if mention.readings], edges)


def _whole_words(text: str, mentions: list[Mention], edges: set[int]) -> list[Mention]:
    chosen: list[Mention] = []
    firm_starts, done = {mention.start for mention in mentions if not mention.doubtful}, 0
    for start, alternatives in groupby(mentions, lambda mention: mention.start):
        if start == done or (start > done and start in edges):
            mention = next((each for each in alternatives if _ends_well(text, each, edges, firm_starts)), None)
            if mention:
                chosen.append(mention)
                done = mention.end
    return chosen


def _ends_well(text: str, mention: Mention, edges: set[int], starts: set[int]) -> bool:
    if not CHINESE.match(text, mention.end - 1):
        return mention.end in edges
    if text.startswith(("市场", "省会"), mention.end - 1):  # the suffix belongs to the next word
        return False
    if mention.end in starts or any(reading.form is not Form.SHORT for reading in mention.readings):
        return True
    if mention.doubtful:
        return bool(_CLOSER.match(text, mention.end))
    return mention.end in edges and not _LONGER_NAME.match(text, mention.end)


def _word_edges(text: str) -> set[int]:
    """The 河北 of 黄河北岸 is no word, and neither is the Essen of Essenheim."""
    edges = {edge for word in re.finditer(r"[^\W\u3400-\u9fff]+|\W", text) for edge in word.span()}
    for run in re.finditer(f"{CHINESE.pattern}+", text):
        edges.update(accumulate(map(len, _segmenter().cut(run[0], HMM=False)), initial=run.start()))
    return edges


@cache
def _segmenter() -> jieba.Tokenizer:
    jieba.setLogLevel(logging.WARNING)
    return jieba.Tokenizer()


@cache
def _simplified() -> dict[int, str]:
    folds = {variant: plain for variant, plain in load_language().folds.items() if CHINESE.match(plain)}
    return str.maketrans(folds | {"\xa0": " "})
