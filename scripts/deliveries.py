"""Delivery records made from labelled addresses, with invented names and phone numbers around them."""

import random
import re
from collections.abc import Sequence

from geocore.records import Record, Span

Piece = tuple[str, str | None]  # text, and its label if it has one

ELEMENTS = {
    **dict.fromkeys(("country", "prov", "city", "district", "devzone", "town", "community"), "LOC"),
    **dict.fromkeys(("road", "roadno", "subroad", "subroadno"), "LOC"),
    **dict.fromkeys(("poi", "subpoi"), "PLT"),
    **dict.fromkeys(("houseno", "cellno", "floorno", "roomno", "person"), "INF"),
}
COMMON_SURNAMES = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何高林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘于蒋蔡余杜叶程苏魏吕丁任沈姚卢姜崔钟谭陆汪范金石廖贾夏韦付"
    "方白邹孟熊秦邱江尹薛闫段雷侯龙史陶黎贺顾毛郝龚邵万钱严覃武戴莫孔向汤"
)
RARER_SURNAMES = (
    "常温康施文牛樊葛邢安齐易乔伍庞颜倪庄聂章鲁岳翟殷詹申欧耿关兰焦俞左柳甘祝包宁尚符舒阮柯纪梅童凌毕单季裴霍涂成苗谷盛曲翁冉骆蓝路游辛靳"
    "管柴蒙鲍华喻祁蒲房滕屈饶解牟艾尤阳时穆农司卓古吉缪简车项连芦麦褚娄窦戚岑景党宫费卜冷晏席卫米柏宗瞿桂全佟应臧闵苟邬边卞姬师和仇栾隋商"
    "刁沙荣巫寇桑郎甄丛仲虞敖巩明佘池查麻苑迟邝官封谈匡鞠惠荆乐冀郁胥南班储原栗燕楚鄢劳谌奚皮粟冼蔺楼盘满闻厉伊仝区郜海阚花权强帅屠豆朴"
)
DOUBLE_SURNAMES = ["欧阳", "司马", "上官", "诸葛", "东方", "皇甫", "令狐", "慕容", "司徒", "夏侯", "尉迟", "长孙", "宇文", "公孙", "端木", "南宫", "申屠", "闻人"]
GIVEN = (
    "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂英华玉兰萍红玲燕彬鹏辉斌宇浩凯健俊帆旭宁龙林欢阳建国志文海波云飞峰亮成东晓小雪梅婷慧莹倩琳"
    "晨佳欣怡子涵轩梓雨思嘉博一诺若诗梦瑶琪萱浩然睿泽铭哲天昊永春金德福生山江新忠庆荣光兴家安康瑞祥凤珍淑芬美丹颖洁蕾薇璐菲露青松柏毅鑫"
)
TITLES = ["先生", "女士", "小姐", "老师", "师傅", "经理", "总", "阿姨", "姐", "哥", "医生", "同学", "老板", "工", "主任"]
FOREIGN = ["阿依古丽", "买买提·艾力", "古丽娜尔", "扎西", "卓玛", "巴特尔", "热依拉·阿不都", "次仁旺堆", "其其格", "Amy", "Lucy", "Tom", "David", "Kevin", "Linda"]
HEADINGS = {
    "name": ["收件人", "收货人", "联系人", "姓名", "收件人姓名", "收货人姓名", "寄件人", "客户", "名字", "收", "买家", "发件人", "客户姓名", "签收人"],
    "phone": ["电话", "手机", "手机号", "手机号码", "联系电话", "联系方式", "电话号码", "Tel", "TEL", "tel", "座机", "收件人电话", "号码", "收货电话"],
    "address": ["地址", "收货地址", "收件地址", "详细地址", "住址", "寄往", "送货地址", "配送地址", "邮寄地址", "收件人地址", "所在地区", "家庭住址"],
}
SEPARATORS = [
    "",
    "",
    "",
    " ",
    " ",
    " ",
    "，",
    "，",
    ",",
    ", ",
    "\n",
    "\n",
    "\t",
    "~",
    "~~",
    "；",
    ";",
    "、",
    "|",
    " | ",
    "/",
]
SEPARATORS += [" / ", "  ", "\u3000", "。", "-", " - ", "_", "#", "—", "\r\n", "+", "：", "."]
OPENERS = ["请寄到", "寄到", "麻烦送到", "发到", "送至", "收货信息：", "新地址：", "改地址：", "帮我寄一下", "【收件】", "您好，", "快递寄给", "收件信息", "下单：", "1.", "2、"]
REMARKS = ["谢谢", "麻烦了", "电联", "请放快递柜", "放门口即可", "到了打电话", "周末送", "工作日配送", "尽快发货", "备注：易碎品", "不要放驿站", "发顺丰", "到付", "请提前联系", "下午五点后有人", "放门卫", "备注：无", "共2件", "苹果一箱", "本人签收", "轻拿轻放", "货到付款", "请勿折叠", "明天上午送达", "数量：1", "谢谢老板", "急件"]
FULL_WIDTH = str.maketrans("0123456789-", "０１２３４５６７８９－")


def address_pieces(record: Record) -> list[Piece]:
    """The corpus's elements as LOC, PLT and INF, one piece an element."""
    texts = [record.text[span.start : span.end] for span in record.spans]
    labels = [ELEMENTS.get(span.label) for span in record.spans]
    for i, span in enumerate(record.spans):
        before = labels[i - 1] if i else None
        after = next(filter(None, labels[i + 1 :]), None)
        if span.label == "assist":  # 交叉口 belongs to its roads; 对面 after an estate is a detail
            labels[i] = "LOC" if before == "LOC" else "INF" if before else None
        elif not texts[i].strip("-_一"):  # the dashes of 3-2-501 are part of it, and those between divisions are not
            numbered = 0 < i < len(texts) - 1 and re.search(r"[\dA-Za-z幢栋楼元号]$", texts[i - 1])
            labels[i] = before if numbered and before == labels[i + 1] != "PLT" else None
        elif span.label == "redundant" and not re.search("电联|null", texts[i]):  # a part that is said twice
            is_division = after == "LOC" or re.search("[省市区县镇乡村道路街]$", texts[i])
            labels[i] = "LOC" if is_division else "INF" if re.search(r"\d", texts[i]) else None
    return list(zip(texts, labels, strict=True))


def assemble(pieces: Sequence[Piece]) -> Record:
    """Neighbouring pieces of an address that share a label are one span."""
    text, spans = "", list[Span]()
    for piece, label in pieces:
        if label and piece:
            joins = label in ("LOC", "PLT", "INF") and spans and spans[-1][1:3] == (len(text), label)
            spans.append(Span(spans.pop().start if joins else len(text), len(text) + len(piece), label))
        text += piece
    return Record(text, spans)


class Inventor:
    def __init__(self, seed: int, given_names: Sequence[str] = ()) -> None:
        self.rng, self.given_names = random.Random(seed), given_names

    def maybe(self, chance: float) -> bool:
        return self.rng.random() < chance

    def digits(self, count: int) -> str:
        return "".join(self.rng.choices("0123456789", k=count))

    def name(self) -> str:
        pick = self.rng.choice
        surname = pick(self.rng.choices([COMMON_SURNAMES, RARER_SURNAMES, DOUBLE_SURNAMES], [70, 26, 4])[0])
        given = "".join(self.rng.choices(GIVEN, k=pick([1, 2, 2])))
        if self.given_names and self.maybe(0.5):
            given = pick(self.given_names)
        forms = {
            surname + given: 72,
            surname + pick(TITLES): 12,
            surname + pick("@@*某X×") * len(given): 8,
            f"{surname}*{given[-1]}": 1,
            pick("小老阿") + surname[0]: 3,
            pick(FOREIGN): 2,
            surname + pick("一二三四五六七八九"): 2,
        }
        return self.rng.choices(list(forms), list(forms.values()))[0]

    def phone(self) -> str:
        pick, digits = self.rng.choice, self.digits
        a, b, c, dash = f"1{pick('3456789')}{digits(1)}", digits(4), digits(4), pick("- ")
        area, local = (
            pick([f"0{pick('12')}{digits(1)}", f"0{pick('3456789')}{digits(2)}"]),
            pick("2356788") + digits(pick([6, 7, 7])),
        )
        forms = {
            a + b + c: 55,
            f"{a}{pick('****xX') * 4}{c}": 12,
            dash.join([a, b, c]): 9,
            pick(["+86", "+86 ", "+86-", "86-", "(+86)", "0086"])
            + pick([a + b + c, a + b + c, dash.join([a, b, c])]): 5,
            area + pick(["-", "-", "-", " ", ""]) + local: 12,
            pick(["({}){}", "（{}）{}", "({}) {}"]).format(area, local): 2,
            local: 2,
            pick([f"{area}-{local}", a + b + c]) + pick("转-") + digits(pick([3, 4])): 2,
            f"400{dash}{digits(3)}{dash}{c}": 1,
        }
        return self.rng.choices(list(forms), list(forms.values()))[0]

    def address(self, pieces: list[Piece]) -> list[Piece]:
        """Sometimes spaced as shopping sites copy it, masked as in the paper, or cut down to its end."""
        if self.maybe(0.12) and len(pieces) > 3:
            pieces = pieces[self.rng.randrange(1, len(pieces) - 1) :]
        if self.maybe(0.06):
            pieces = [(re.sub(r"\d", "*", text) if label == "INF" else text, label) for text, label in pieces]
        if self.maybe(0.2):
            gap, spaced = self.rng.choice("    ，,/"), list[Piece]()
            for piece, following in zip(pieces, [*pieces[1:], ("", None)], strict=True):
                breaks = piece[1] and following[1] and (piece[1] != following[1] or piece[0][-1] in "省市区县镇道")
                spaced += [piece, (gap, None)] if breaks and self.maybe(0.75) else [piece]
            return spaced
        return pieces

    def delivery(self, address: list[Piece]) -> Record:
        pick, separator = self.rng.choice, self.rng.choice(SEPARATORS)
        phones: list[Piece] = [(self.phone(), "TEL")]
        if self.maybe(0.1):
            phones += [(pick([separator, separator, "/", "或", "、", " 备用", "，"]), None), (self.phone(), "TEL")]
        name: list[Piece] = [
            (self.name(), "PER"),
            (pick(["收", "(收)", "（收）", " 收"]) if self.maybe(0.07) else "", None),
        ]
        parts = {"name": name, "phone": phones, "address": self.address(address)}
        order = [kind for kind in self.rng.sample(list(parts), 3) if self.maybe(0.97 if kind == "address" else 0.9)]
        heading = (
            pick(["{}：", "{}：", "{}:", "{}: ", "{} ", "{}", "【{}】", "[{}]", "{}是", "{}="])
            if self.maybe(0.35)
            else ""
        )
        fields: list[list[Piece]] = []
        for kind in order:
            field = parts[kind]
            if self.maybe(0.04) and kind != "address":
                left, right = pick(["（）", "()", "[]", "【】", "<>", '""', "“”"])
                field = [(left, None), *field, (right, None)]
            fields.append([(heading.format(pick(HEADINGS[kind])) if self.maybe(0.9) else "", None), *field])
        if self.maybe(0.06):
            other = pick(
                [
                    f"邮编：{self.digits(6)}",
                    f"邮编{self.digits(6)}",
                    f"订单号：{self.digits(pick([8, 12, 16]))}",
                    f"单号SF{self.digits(12)}",
                ]
            )
            fields.insert(self.rng.randrange(len(fields) + 1), [(other, None)])
        if self.maybe(0.12):
            fields.append([(pick(REMARKS), None)])
        pieces: list[Piece] = [(pick(OPENERS) if self.maybe(0.1) else "", None)]
        for number, field in enumerate(fields):
            pieces += [((pick(SEPARATORS) if self.maybe(0.2) else separator) if number else "", None), *field]
        pieces.append((pick("。.； \n！") if self.maybe(0.08) else "", None))
        if self.maybe(0.05):
            pieces = [(text.translate(FULL_WIDTH), label) for text, label in pieces]
        return assemble(pieces)
