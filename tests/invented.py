"""Invented case reports and geography, for tests that train."""

import random

from geocore.records import Record, Relation, Span

CITIES = ["武汉", "深圳", "杭州", "长沙", "南京", "成都", "合肥", "西安", "昆明", "青岛"]


def reports(count, seed=0, dates=False, place="PLACE"):
    rng, records = random.Random(seed), []
    for _ in range(count):
        city = rng.choice(CITIES)
        pieces = [
            (f"患者，{rng.choice('男女')}，{rng.randint(18, 90)}岁，", None),
            (f"{rng.randint(1, 3)}月{rng.randint(1, 28)}日", "DATE" if dates else None),
            (rng.choice(["从", "乘高铁从", "自驾从"]), None),
            (rng.choice(CITIES), place),
            (rng.choice(["返回", "抵达", "前往"]), None),
            (city, place),
            (rng.choice(["，因发热到", "，咳嗽后在"]), None),
            (f"{city}市{rng.choice(['人民', '中心', '第三人民'])}医院", place),
            ("就诊。", None),
        ]
        records.append(assembled(pieces))
    return records


def neighbours(count, seed=0, through=None):
    """Where a county lies and what it borders. `through` is the type of the river's relation, if it has one."""
    rng, records = random.Random(seed), []
    for _ in range(count):
        county, province, other, river = (
            "".join(rng.choices("青云石安平宁江山丰林", k=2)) + suffix for suffix in "县省市河"
        )
        (inside, part), (side, bearing) = rng.choices([("东", "east"), ("南", "south"), ("西", "west")], k=2)
        pieces = [(county, "ADM"), ("位于", None), (province, "ADM"), (f"{inside}部，{side}邻", None), (other, "ADM")]
        record = assembled([*pieces, ("，", None), (river, "NATURE"), ("流经县境。", None)])
        record.relations = [Relation(1, 0, "contains"), Relation(1, 0, part), Relation(2, 0, "touch")]
        record.relations += [Relation(0, 2, bearing), *([Relation(3, 0, through)] if through else [])]
        records.append(record)
    return records


def assembled(pieces):
    record = Record("")
    for text, label in pieces:
        if label:
            record.spans.append(Span(len(record.text), len(record.text) + len(text), label))
        record.text += text
    return record
