"""The words and punctuation that several rules share."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterable

HAN = "[一-鿿]"
NUMERAL = "[零〇一二两三四五六七八九十百]"
NUMBER = rf"(?:\d+|{NUMERAL}+)"
BLANK = "□"  # stands for a character of a place, so that 无锡 is no negation and 经开区 no journey

HOSPITAL = (
    "医院|卫生院|卫生[室所站]|诊所|门诊部?|卫生服务(?:中心|站)|[医救]治中心|医[疗学]中心|临床中心|社康(?:中心)?"
    "|保健院|病院|附院|院区"
)
STATION = "机场|航站楼|码头|口岸|服务区|(?<!加油)(?<!服务)(?<!卫生)站"
ESTATE = "小区|[花家]园|新村|公寓|家属[院楼区]|宿舍|山庄|名[都邸]|[苑庭府邸墅]"
# How a site's name ends: rules 4 to 9 of the epidemic-sites paper, and the venues that case reports add.
SITE_ENDING = (
    f"{HOSPITAL}|{STATION}|{ESTATE}|街道|社区|大[道厦学楼桥]|胡同|广场|中心|酒[店楼家吧]|饭店|餐[厅馆]|宾馆|超市"
    f"|[市商农]场|商[城厦]|"
    "公[司园]|药[店房]|浴[池室]|菜场|会所|茶[楼室]|网[吧咖]|银行|学[校院]|[中小]学|工地|景区"
    "|[乡镇村庄屯里宅组队路街巷弄号园城馆店厂寺庙湾期]"
)
RELATIVE = (
    "丈夫|妻子?|爱人|配偶|父母亲?|父亲?|母亲?|儿[子媳]|女[儿婿]|[大小长次二三]?[子女](?![性士])|哥[哥嫂]|姐[姐夫]"
    "|弟[弟媳]|妹[妹夫]|"
    "[兄嫂哥姐弟妹夫]|孙[子女]|外[孙甥]女?|侄[子女]|外?[岳祖](?:父母?|母)|公婆|婆婆|亲[戚属友家]|家[人属]|朋友"
    "|同[事学乡]|邻居"
    "|[男女]友"
)

ASIDE = re.compile(r"[（(][^（()）\n]{0,60}[）)]")

_BREAK = re.compile(r"[，,。；;！!？?\n]")
_DIGITS = {character: value for value, character in enumerate("零一二三四五六七八九")} | {"〇": 0, "两": 2}


class Clauses:
    def __init__(self, text: str) -> None:
        self._breaks = [-1, *(mark.start() for mark in _BREAK.finditer(text)), len(text)]

    def around(self, start: int, end: int) -> tuple[int, int]:
        """The clause that holds these characters, without its punctuation."""
        return self._breaks[bisect_left(self._breaks, start) - 1] + 1, self._breaks[bisect_right(self._breaks, end - 1)]


def to_number(written: str) -> int:
    """23, ２３, 二十三 or 二三."""
    if written.isdecimal():
        return int(written[:18])
    total = digits = 0
    for character in written:
        if character in "十百":
            total, digits = total + (digits or 1) * (10 if character == "十" else 100), 0
        else:
            digits = digits * 10 + _DIGITS[character]
    return total + digits


def covered(text: str, spans: Iterable[tuple[int, int]], mark: str) -> str:
    """The text, as long as it was, with the spans written over."""
    characters = list(text)
    for start, end in spans:
        characters[start:end] = mark * (end - start)
    return "".join(characters)


def squeezed(text: str) -> str:
    """Letters and digits alone, in their plain forms, for comparing wordings."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text)).casefold()
