"""Accuracy of `geoanno sites`: python -m benchmarks.sites CORPORA [PART...]"""

import json
import re
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from geocore.formats import read_records, write_rows
from geocore.sites.wording import squeezed, to_number

Row = dict[str, Any]
LEVELS = ("province", "city", "district")
NARRATIVE_COLUMNS = ("base_info", "detail_info")
NARRATIVE_OPTIONS = (*(word for column in NARRATIVE_COLUMNS for word in ("--column", column)), "--year", "2020")


def geoanno(*arguments: object) -> list[Row]:
    done = subprocess.run([sys.executable, "-m", "apps.cli", *map(str, arguments)], capture_output=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


def read_lines(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def by_report(rows: list[Row]) -> dict[str, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        grouped[row["report"]].append(row)
    return grouped


def overlap(one: Row, other: Row) -> bool:
    return one["start"] < other["end"] and other["start"] < one["end"]


def sites(corpora: Path) -> Iterator[str]:
    """F1 as the corpora's README defines it. A role is scored wherever a labelled mention was found at all."""
    path = corpora / "outbreak" / "sites_dev.jsonl"
    found, everything = by_report(geoanno("sites", path)), by_report(geoanno("sites", path, "--all"))
    count: Counter[str] = Counter()
    for report in read_lines(path):
        ignored = [site for site in report["sites"] if site["role"] == "other" or site["province"] == "境外"]
        unmatched = [site for site in report["sites"] if site not in ignored]
        count["labelled"] += len(unmatched)
        for row in found[report["id"]]:
            if not any(overlap(row, site) for site in ignored):
                count["found"] += 1
                agreeing = (s for s in unmatched if overlap(row, s) and all(s[k] in (None, row[k]) for k in LEVELS))
                if site := next(agreeing, None):
                    unmatched.remove(site)
                    count["right"] += 1
        for site in report["sites"]:
            if site["province"] != "境外" and (
                role := next((r["role"] for r in everything[report["id"]] if overlap(r, site)), None)
            ):
                count["roles"] += 1
                count["right roles"] += role == site["role"]
    precision, recall = count["right"] / count["found"], count["right"] / count["labelled"]
    f1 = 2 * precision * recall / (precision + recall)
    yield f"sites: F1 {f1:.1%}, precision {precision:.1%}, recall {recall:.1%}, of {count['labelled']}"
    yield f"roles: {count['right roles'] / count['roles']:.1%} right, of {count['roles']}"


def shanghai(corpora: Path) -> Iterator[str]:
    """A site must match whole, punctuation apart, and be in its district."""
    for page in sorted((corpora / "outbreak").glob("shanghai_*.html")):
        districts = json.loads(page.with_suffix(".json").read_bytes())["districts"]
        listed = {
            (district["district_name"], squeezed(place)) for district in districts for place in district["places"]
        }
        found = {(row["district"], squeezed(row["mention"])) for row in geoanno("sites", page)}
        both = len(listed & found)
        yield f"{page.name}: {both / len(listed):.1%} of {len(listed)} found, precision {both / len(found):.1%}"


def labelled_days(report: Row) -> Iterator[tuple[list[Any], str]]:
    """Each part of an event, and each event itself, with the event's day where the label has a month and a day."""
    for event in report["events"]:
        written = next((report["text"][start:end] for start, end, label in event["tuple"] if label == "Date"), "")
        if day := re.match(r"(?:\d{4}年)?(?:(\d+)月)?(\d+)[日号]", written):
            ending = (f"{to_number(day[1]):02}" if day[1] else "") + f"-{to_number(day[2]):02}"
            yield from ((part, ending) for part in (event["type"], *event["tuple"]))


def dates(corpora: Path) -> Iterator[str]:
    """Against the events of the case reports. Where a label has a day alone, only the day is compared."""
    reports = read_lines(corpora / "case_reports" / "events_dev.jsonl")
    with tempfile.TemporaryDirectory() as folder:
        write_rows(
            ({"id": str(n), "case": str(n), "text": r["text"]} for n, r in enumerate(reports)),
            path := Path(folder, "in.jsonl"),
        )
        found = by_report(geoanno("sites", path, "--all", "--case-column", "case"))
        cases = {row["case"]: row for row in geoanno("sites", path, "--case-column", "case", "--table", "cases")}
    results: dict[str, Counter[str]] = defaultdict(Counter)
    for number, report in enumerate(reports):
        wanted: dict[tuple[str, str | None, int], set[str]] = defaultdict(set)
        for (start, end, label), ending in labelled_days(report):
            if label in ("Location", "Spot"):
                for row in found[str(number)]:
                    if overlap(row, {"start": start, "end": end}):
                        wanted["sites", row["date"], row["start"]].add(ending)
            elif field := {"Onset": "onset", "DiagnosisConfirmed": "diagnosed"}.get(label):
                wanted[field, cases[str(number)][field], 0].add(ending)
        for (kind, day, _), endings in wanted.items():
            results[kind]["none" if day is None else "right" if day.endswith(tuple(endings)) else "wrong"] += 1
    for kind, count in results.items():
        shares = ", ".join(f"{count[verdict] / count.total():.1%} {verdict}" for verdict in ("right", "wrong", "none"))
        yield f"dates of {kind}: {shares}, of {count.total()}"


def guangdong(corpora: Path) -> Iterator[str]:
    """The paper's last table, by city: the narratives that each published, its resident cases, and its named sites."""
    path = corpora / "outbreak" / "narratives.csv"
    published = Counter(record.extra["city"] for record in read_records(path, NARRATIVE_COLUMNS))
    residents, named = defaultdict(set), defaultdict(set)
    for row in geoanno("sites", path, *NARRATIVE_OPTIONS):
        if row["province"] == "广东省":
            residents[row["city"]].update([row["case"]] if row["role"] == "residence" else [])
            named[row["city"]].update([row["site_id"]] if row["is_named"] else [])
    for city in sorted(residents, key=lambda city: -len(residents[city])):
        yield f"{city}: {published[city]} narratives, {len(residents[city])} residents, {len(named[city])} sites"


PARTS = {
    "sites": sites,
    "shanghai": shanghai,
    "dates": dates,
    "guangdong": guangdong,
}

if __name__ == "__main__":
    for part in sys.argv[2:] or PARTS:
        for line in PARTS[part](Path(sys.argv[1])):
            print(line, flush=True)
