"""Hides what could identify a patient. A masked text is as long as it was, so every offset still holds."""

import re
from collections.abc import Iterable, Iterator

from geocore.sites.wording import HAN, NUMBER, NUMERAL, RELATIVE, covered

MASK = "*"

_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭肖萧田董袁潘蒋蔡余杜叶程苏魏吕丁沈姚卢姜崔钟谭陆"
    "汪范金石廖贾夏韦付傅方白邹孟熊秦邱江尹薛闫阎段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔汤温康施文牛樊葛邢安齐"
    "易乔伍庞颜倪庄聂章鲁岳翟殷詹申耿关兰焦俞左柳甘祝包宁尚符舒阮柯纪梅童凌毕单季裴霍涂苗谷盛曲翁冉骆蓝路游辛靳管"
    "柴蒙鲍华喻祁蒲房滕屈饶解牟艾尤穆农司卓古吉缪简项连芦麦褚娄窦戚岑景党宫费卜冷晏席卫米柏宗瞿桂佟臧闵苟邬边卞姬"
    "仇栾隋商刁沙荣巫寇桑郎甄丛仲虞敖巩佘池查麻苑迟邝高"
)
_SURNAME = f"(?:欧阳|司马|上官|诸葛|[{_SURNAMES}])"
_ANY_SURNAME = f"(?:{_SURNAME}|[于曾常任向时成全应居车明经来和])"  # these are everyday words too
_JOINING = "的在于与和到从因是系为曾等及"
_GIVEN = rf"(?:(?![男女{_JOINING}]){HAN}){{1,2}}"
_WHO = rf"(?:患者|病例{NUMBER}?|感染者|接触者|司机|车主|联系人|名叫|{RELATIVE})[：:\s（(]?"
_PARTICULARS = rf"[，,、\s（(]+(?:性别[：:]?)?(?:[男女]性?(?!{HAN})|\d+岁|身份证|(?:联系)?电话|手机)"
_LIVES_OR_GOES = r"[现家常居]?住|于?\d+月"
_DOES = (
    rf"[\W\d{_JOINING}]|$|{_LIVES_OR_GOES}|自?[驾开]|[乘去陪]|前往|返回|出现|一[起同家]|确诊|发病|共同|接触|电话|手机"
)
_NAMES = [
    re.compile(pattern)
    for pattern in (
        rf"姓\s*名[：:为是\s]*({HAN}[一-鿿·]{{1,9}})",
        rf"(?:^|(?<=[\W\d者例]))({_ANY_SURNAME}{_GIVEN}|{HAN}{{2,6}}·{HAN}{{2,6}}){_PARTICULARS}",
        rf"{_WHO}({_SURNAME}{_GIVEN}?)(?={_DOES})",
        rf"(?:^|(?<=[\n。：:]))({_SURNAME}{_GIVEN}?)(?={_LIVES_OR_GOES})",
        rf"({_ANY_SURNAME}(?:某某|某(?![家处等]){HAN}(?=\W)|某|[Xx×]{{1,2}}(?![\dA-Za-z])))(?!医院|小区|公司|酒店"
        rf"|超市)",
        rf"(?:(?<=\W)"
        rf"|(?<=患者))((?![{_JOINING}至同去往住经被由其乘自有省市县区镇乡村]){HAN}某{{1,2}})(?=[\W从于在与的])",
        rf"({_SURNAME}(?:先生|女士))",
    )
]
_NOT_NAMES = re.compile(
    "[省市县区镇乡村路街州]$|^(?:高[热烧龄血铁]|白[天细]|严[重格]|康复|连[续日]|方[可舱]|关[系联]"
    "|周[一二三四五六日末边围]"
    "|文化|安[排全]|武汉|江[苏西]|宁波|农[民历]|司机|简[介要]|包[车括]|管[理控]|解除|路过|单[位独]|房[间东]|游[玩客]"
    "|符合|尚[未无]|左[肺侧右]|陆续|卫生|毕业|孙[子女]|何时|马上|余[下人]|夏[天季]|[王李张][家庄])$"
)
_NUMBERS = re.compile(
    r"(?<![\dA-Za-z])(?:\d{6} ?\d{8} ?\d{3}[\dXx]|\d{15}|\d{3,14}\*{4,}\d{2,3}[\dXx]"
    r"|(?:\+?86[- ]?)?[1１]\d\d[- ]?\d{4}[- ]?\d{4}"
    r"|[（(]?0\d{2,3}[-－ ）)]?\d{7,8}|[EGH]\d{8})(?!\d)"
    r"|(?:(?<=电话)|(?<=电话[：:]))\d{7,8}|(?:(?<=车牌)|(?<=车牌[号 ])|(?<=车牌号[：:为 ]))[A-Z\d]{5,7}"
    r"|[京津沪渝冀豫云辽黑湘皖鲁新苏浙赣鄂桂甘晋蒙陕吉闽贵粤青藏川宁琼] ?[A-ZＡ-Ｚa-z][·•. -]{0,2}"
    r"(?=[A-Za-z]*[\d*])[A-ZＡ-Ｚa-z\d*]{4,6}(?![\d次]|航班)"
)
_FIGURE = (
    rf"(?:[A-Za-z]?\d{{1,6}}[A-Za-z]?(?:[-－—]\d{{1,6}}){{0,4}}|(?<![A-Za-z])[A-Za-z]"
    rf"|(?<![同处]){NUMERAL}{{1,4}}(?=号楼|[栋幢楼层]|单元))"
)
_INDOORS = re.compile(
    rf"{_FIGURE}(?=号楼|#|[栋幢]|单元|室|号?房(?!间隔))|(?<=单元){_FIGURE}"
    rf"|(?<=[栋幢座楼层]){_FIGURE}(?![\d月日时点例人名]|[一-鿿])"
)
_HOUSE = re.compile(
    rf"{_FIGURE}(?=[号#栋幢座楼层室房户门排组]|单元)"
    rf"|(?<![\dA-Za-z])[A-Za-z]?\d+(?:[-－—]\d+)*(?![\d弄期区路街巷村队月日岁时点年天]|支弄)"
)
_HOUSE_GOES_ON = re.compile(
    rf"(?:[ 的]?(?:{_FIGURE}(?:号楼|[号#栋幢座楼层室房户弄]|单元)|\d+(?:[-－—]\d+)+(?![\d日月])"
    rf"|(?<=[楼元栋幢座号])\d+(?![\d月日岁])))*(?:家?中?[（(][^）)]{{0,40}}[）)])?"
)
_HOME_ADDRESS = re.compile(r"(?:[现家常居租暂]住|住址|现居|家在)[^，,。；;\n]{2,50}")


def mask(text: str, homes: Iterable[tuple[int, int]] = (), published: Iterable[tuple[int, int]] = ()) -> str:
    """`homes` are the spans of cases' homes. The spans of `published`, an official list, are left as they are."""
    kept = covered(text, published, "\0")
    private = [match.span() for pattern in (_NUMBERS, _INDOORS) for match in pattern.finditer(kept)]
    names = {match[1] for pattern in _NAMES for match in pattern.finditer(kept) if not _NOT_NAMES.search(match[1])}
    private += [span for name in names for span in _occurrences(kept, name)]
    for start, end in [*homes, *(address.span() for address in _HOME_ADDRESS.finditer(kept))]:
        rest = _HOUSE_GOES_ON.match(kept, end)
        for number in _HOUSE.finditer(kept, start, rest.end() if rest else end):
            # The same door may be named again where it is not called a home: 回到凤阳路120号.
            street = kept[max(start, number.start() - 2) : number.start()]
            private.append(number.span())
            if len(street) == 2:
                private += [(left + 2, right) for left, right in _occurrences(kept, street + number[0])]
    return covered(text, private, MASK) if private else text


def without_door(masked_name: str) -> str:
    """A masked name up to its first hidden number: 听涛花园*栋***室 is 听涛花园."""
    name = re.sub(r"[第附]?\*+(?:号楼|单元|[号#栋幢座楼层室房户门排组-])*", "\0", masked_name).strip("\0")
    return name.replace("\0", "") or masked_name


def _occurrences(text: str, words: str) -> Iterator[tuple[int, int]]:
    return (match.span() for match in re.finditer(re.escape(words), text))
