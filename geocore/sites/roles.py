"""What a place was to the case, from the words of its clause."""

import re
from collections.abc import Sequence
from itertools import pairwise

from geocore.sites.finding import Found
from geocore.sites.shapes import Role
from geocore.sites.wording import BLANK, ESTATE, HOSPITAL, NUMBER, RELATIVE, STATION, Clauses

_PEOPLE = rf"人员|人士|[游旅顾]客|客[人户]|患者|病[例人]|者|{RELATIVE}"
# Only what can stand between a denial and its place: 未见好转到某医院 denies nothing.
_DENIED = (
    rf"[{BLANK}有过去到曾赴在与和及或、至\d天日内等（(]"
    r"|前往|接触|发现|明确|近期|发?病前|外出|离开?|任何|相关|疫区|来自|[旅居]\w史"
)
_NEGATED = re.compile(rf"(?:否认|没有?|未|无|不曾)(?:{_DENIED})*$")
_NATIVE_BEFORE = re.compile("(?:籍贯|户籍(?:所在)?地?址?|[祖原]籍|户口|(?<![往到回去])老家)[为是在系：: ]*$")
_NATIVE_AFTER = re.compile("户?籍|户口|人(?![员民群流])")
_STATISTIC = re.compile(
    r"无?新增|累计|共?报告|现有|通报|协查|\d+例|[（(]\d+例|境内|的?(?:确诊|疑似)|[\d月日]+确诊病例|纳入|发来|对其"
    r"|确认|首例|(?:安排|转运)的?专?车|密切接触者|第\d+例|120|专[车班]"
)
_MET_BEFORE = re.compile(r"[与和同跟]|接[待触从]|招待|其中有|[系为是属]")
_MET_AFTER = re.compile(rf"(?:[返回来归到][{BLANK}乡来家]*|工作|务工|居住|生活|上学|打工|出差)?的?(?:{_PEOPLE})")
_MET_LATER = re.compile(rf"[^，]{{0,10}}的(?:{_PEOPLE})|[^，]{{0,6}}(?:人员|者)")
_ANOTHER_SUBJECT = re.compile(
    rf"(?:^|[日天晚午前因]|目前)(?:其|患者的?|他|她)?(?:{RELATIVE})(?![^，]*(?:[送陪带载]着?(?:其|患者|同|至|到|往)"
    r"|接[回到至]|一[起同行]|[与和及同]患者))(?![家处])"
)
_ASIDE_ON_ANOTHER = re.compile(rf"(?:{RELATIVE}|某|病例\d*)[（(][^）)]*$")
_JOINT = re.compile("[与和同随跟陪由带携及]|看望|探望")
_OWN_SUBJECT = re.compile(r"患者|本人|病例|该患|某|\d+[日号]|发[病热]|确诊|就诊|现住|目前|岁")
_HOME_BEFORE = re.compile(
    r"(?:(?<![入暂])住|暂住|[现常定家暂租旅]居|住[址所]|居住地?址?|常住地址?|住地|家在|住家|家庭地址"
    r"|现址)[于在为是：: ]*(?:[我本]市|中国)?$"
)
_HOME_AFTER = re.compile(
    r"的?(?:自己)?(?:家[中里]|家$|住[所处]|居民|居家)|(?:附近)?(?:工作[和、及]?)?(?:长期|租房)?(?:居住|生活|定居"
    r"|租住)|留学|\d+岁|患者"
)
_CARE_NAME = re.compile(
    rf"(?:{HOSPITAL}|(?:{NUMBER}|[省市县区中附]|人民)[医院]|公卫中心|隔离点|观察点|留观点|药[店房]|医疗机构"
    rf"|方舱)(?:[（(].*"
    rf"|.{{0,3}}[院区科部])?$"
)
_CARE_AFTER = re.compile("(?:某|进行|接受|实施)?(?:集中|就[诊医]|住院|治疗|隔离(?!期)|医学观察|输液)")
_ERRAND = re.compile("(?:附近|旁|对面|门口)|[^，]{0,9}?(?:工作(?!人员)|上班|职工|员工|护士|医生|实习|探[望视病]|看望)")
_DWELLING = re.compile(f"(?:{ESTATE}|[村镇乡组]|街道|社区)$")
_STATION_NAME = re.compile(rf"(?:{STATION}|换乘中心|联检大厅)(?:T\d)?$")
_TRANSIT_BEFORE = re.compile(rf"(?:途[经径中]|(?<![已曾])经[过由停]?|路过|取道|转道|乘坐?(?:{BLANK}+[至到—-]+)?)$")
_TRANSIT_AFTER = re.compile("中转|转[车机]|[下上]车|登机|下机|经停|入境|后?[，,]?(?:[后再即]|随[后即]|然后)?[转换改]乘")
_LISTED_WITH = re.compile(r"(?:[（(][^）)]*[）)])?[、和及]")


def assign_roles(text: str, blanked: str, places: Sequence[Found], clauses: Clauses) -> list[Role]:
    """`blanked` is the text with its places written over."""
    roles = [_role(text, blanked, place, clauses) for place in places]
    for index, (earlier, place) in enumerate(pairwise(places), 1):
        shares_verb = _LISTED_WITH.fullmatch(text, earlier.end, place.start)
        if (
            shares_verb
            and roles[index] == Role.VISIT
            and roles[index - 1] != Role.CARE
            and not _STATION_NAME.search(text, earlier.start, earlier.end)
        ):
            roles[index] = roles[index - 1]
    return roles


def is_native_place(text: str, place: Found) -> bool:
    """Written as 利辛县人, which many publishers use for where a case lives."""
    return re.match(r"人(?![一-鿿])", text[place.end : place.end + 2]) is not None


def _role(text: str, blanked: str, place: Found, clauses: Clauses) -> Role:
    left, right = clauses.around(place.start, place.end)
    name = text[place.start : place.end]
    before, after = (
        blanked[max(left, place.start - 60) : place.start].lstrip(),
        blanked[place.end : min(right, place.end + 60)],
    )
    is_care = _CARE_NAME.search(name) is not None
    if _NEGATED.search(before) or _NATIVE_BEFORE.search(before) or _NATIVE_AFTER.match(after):
        return Role.OTHER
    if _ASIDE_ON_ANOTHER.search(before) or (
        not is_care and (_STATISTIC.match(after) or _is_someone_elses(before, after))
    ):
        return Role.OTHER
    if _has_another_subject(blanked, left, before, clauses):
        return Role.OTHER
    if _HOME_BEFORE.search(before) and not (is_care and before.endswith("住")):
        return Role.RESIDENCE
    if is_care:
        return Role.VISIT if _ERRAND.match(after) else Role.CARE
    if _HOME_AFTER.match(after) and not after.startswith("居住史"):
        return Role.RESIDENCE
    if not (before or after) and _DWELLING.search(name):  # an address that stands alone, as in a form
        return Role.RESIDENCE
    if _STATION_NAME.search(name) and not _ERRAND.match(after):
        return Role.TRANSIT
    if _TRANSIT_BEFORE.search(before) or _TRANSIT_AFTER.match(blanked, place.end):
        return Role.TRANSIT
    return Role.CARE if _CARE_AFTER.match(after) and (len(name) > 3 or "集中" in after) else Role.VISIT


def _is_someone_elses(before: str, after: str) -> bool:
    """与武汉来的亲戚聚餐, but not 系武汉返深人员 nor 与妻子到武汉."""
    met = _MET_BEFORE.findall(before)
    if not met or (met[-1] in "系为是属" and not re.search("接触|密接|的", after)):
        return False
    company = re.search(rf"[与和同跟]其?(?:{RELATIVE}|病例|患者)", before)
    return bool(
        (_MET_AFTER.match(after) and not after.endswith(("家", "处", "家中")))
        or (not company and _MET_LATER.match(after))
    )


def _has_another_subject(blanked: str, left: int, before: str, clauses: Clauses) -> bool:
    """A relative is the subject of this clause, or of the one that it continues."""
    right = clauses.around(left, left + 1)[1]
    if (
        not _OWN_SUBJECT.search(before)
        and left > 1
        and blanked[left - 1] in "，,"
        and not _subject(blanked[left:right], len(before))
    ):
        earlier = blanked[slice(*clauses.around(left - 2, left - 1))]
        return BLANK in earlier and _subject(earlier, earlier.index(BLANK))
    return _subject(blanked[left:right].lstrip(), len(before))


def _subject(clause: str, limit: int) -> bool:
    subject = _ANOTHER_SUBJECT.search(clause[:120])
    return subject is not None and subject.end() <= limit and not _JOINT.search(clause, 0, subject.start() + 1)
