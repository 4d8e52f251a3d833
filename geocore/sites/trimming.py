"""Cuts a tagged span down to the names in it, and knows a name from a mere kind of place (rules 14 to 16)."""

import re
from collections.abc import Iterator

from geocore.sites.wording import HOSPITAL, NUMBER, RELATIVE, SITE_ENDING

_NO_NAME = re.compile(
    r"[我本该全]?[省市县区镇乡村州][级内外]?(?=.*(?:定点|指定|某|集中|隔离|相关))|[我本该全外][省市县区镇乡村地院国]"
    r"|[省市县区][级内外]|"
    rf"{RELATIVE}|[姨舅姑叔伯][父母妈]?|姥姥|奶奶|爷爷|外[公婆]|公公|患者|病例|确诊|自己|[一某同多][家个所]|同一?"
    rf"|.某+|[其某一的该自老娘和与]|"
    "当地|附近|就近|周边|辖区|所在地?|属地|上[级述]|[境国][内外]|中国|内地|定点|指定|集中|临时|后备|专门|相关|其他"
    "|公共|收治|救治|隔离|安置|医学|"
    "观察|留观|治疗|发热|负压|感染|传染病?|呼吸内?|门?急诊|私人|个体|社区|医疗|卫生|服务|机构|医院|诊所|门诊部?|村医"
    "|病[房区]|大?药[店房]|酒店|"
    "[宾旅][馆社店]|客栈|饭店|餐[馆厅]|茶[馆楼]|麻将馆|棋牌室|浴[池室]|理发|服装|水果|烟酒|超市|商[场店铺]|[农集]贸"
    "|菜?市场|菜[场园地]|公司|单位|"
    "工[厂地]|学校|银行|派出所|养老院|体育馆|仓库|小区|公园|广场|宿舍|住[所处地宅]|居住地?|出租[屋房]|场所|中心"
    "|办公室?|食堂|疫区|重点|地区|区域|"
    "[市县城]区|县城|机场|口岸|高速|公路|候车|[火汽动]?车|高铁|地铁|公交|客运|飞机|[喜婚寿家]宴|电梯|大厅|厕所|地下"
    "|单元|隔壁|[出进]站口|门口|"
    r"[家站点室科楼栋村镇乡街院店处所房区]|[中里内上下旁边]|[二三四五\d\W_A-Za-z](?![一二三四五]?[院医])"
)
_AGENCY = (
    "疾控|疾病预防|CDC|卫健|卫生健康|卫计|卫生局|海关|边检|指挥部|领导小组|工作组|专家|政府|[省市县区]委"
    "|公安(?![县路])|防控|检[测验]|实验室|时间|"
    "发布|日报|晚报|新闻|电视台|航空|警方|相关(?:机构|部门)|牌照|口音"
)
AGENCY_FOLLOWS = re.compile(rf"[省市县区州]?级?(?:及.{{2,4}})?(?:医疗|人民)?(?:{_AGENCY}|医疗机构报告)")
_AGENCY_ENDING = re.compile(rf"(?:{_AGENCY})(?:控制|技术)?(?:中心|委员会|部门|委|局|组|网)?$")

_BETWEEN_NAMES = re.compile(
    r"[、，,；;。：:\n→]|—+(?!\d)|(?<=[站店院场区市县馆厅])(?:至|和(?=...)|及)|(?:疑似)?(?:长期"
    r"|所)?[现家常租居]+[住居][于在的址](?:为)?|^[现家常租][住居]|"
    "籍贯|[原户]籍|乘坐?|前往|返回|抵达|到达?(?!家)|飞往|就诊于|位于|目前|近期有?|工作地点|职业为|(?<!^)在"
    "|与(?!.*交[叉汇界口])"
)
_BEFORE_A_NAME = re.compile(
    r"(?:[\s）)”\"']|[我本][市国](?=..[区县市河])|附近的?|[为系有在过](?=..+[市区县场])|家?[（(])+"
)
_AFTER_ANY_NAME = re.compile(
    rf"(?:[\s（(“]|的?(?:自己|其?(?:{RELATIVE}))?家[中里]|的?其?(?:{RELATIVE}|[老娘自])家|其.?|住处|附近|周边"
    rf"|等[地处]|人$|(?:[返回来].)?人员|"
    "旅游|出差|探亲|就诊|转机)+$"
)
_ENDING = re.compile(SITE_ENDING)
# Where in a site, or what was done there.
_AFTER_A_SITE = re.compile(
    rf"(?:发热门诊|门?急诊|门诊|[^（(]{{0,7}}?(?:科|病[房区]|分诊台|食堂))|{NUMBER}[楼层]|\d*号?(?:包[间房厢]|房间)"
    rf"|大厅|[东南西北后]门$|门口$|"
    "对面$|旁边?$|[看买吃卖做]|销售|参加|实行|安装|咨询|健身）|医务|厨师|商户|员工|规范"
)
_HOSPITAL = re.compile(HOSPITAL)
_PAIRS = (("（", "）"), ("(", ")"), ("“", "”"))


def names_in(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    tagged = text[start:end]
    cuts = [
        cut.span() for cut in _BETWEEN_NAMES.finditer(tagged) if not re.search("[（(][^）)]*$", tagged[: cut.start()])
    ]
    for left, right in zip([0, *(cut[1] for cut in cuts)], [*(cut[0] for cut in cuts), len(tagged)], strict=True):
        if before := _BEFORE_A_NAME.match(tagged, left, right):
            left = before.end()
        right = left + _length(tagged[left:right])
        for opening, closing in _PAIRS:
            name = tagged[left:right]
            if name.count(opening) > name.count(closing):
                closed = text[start + right : start + right + 1] == closing
                left, right = (
                    (left + 1, right) if name[0] == opening else (left, right + 1) if closed else (left, right)
                )
            elif name.count(closing) > name.count(opening):
                right = left + name.rindex(closing)
        if left < right:
            yield start + left, start + right


def is_nameless(name: str) -> bool:
    """家中, 定点医院, 附近一药店."""
    return not _NO_NAME.sub("", name) or name.endswith("宴")


def is_agency(name: str) -> bool:
    return _AGENCY_ENDING.search(name) is not None


def _length(name: str) -> int:
    if after := _AFTER_ANY_NAME.search(name, max(0, len(name) - 20)):
        name = name[: after.start()]
    for ending in _ENDING.finditer(name, 2):
        rest = _AFTER_A_SITE.match(name, ending.end())
        is_department = rest and rest[0].endswith(("诊", "科", "病房", "病区", "台", "食堂"))
        if rest and (
            _HOSPITAL.search(name, 0, ending.end()) or ending[0] == "院"
            if is_department
            else not _ENDING.search(name, rest.end())
        ):
            return ending.end()
    return len(name)
