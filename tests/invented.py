"""Invented case reports, for tests that train."""

import random

from geocore import Record, Span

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
        record = Record("")
        for text, label in pieces:
            if label:
                record.spans.append(Span(len(record.text), len(record.text) + len(text), label))
            record.text += text
        records.append(record)
    return records
