from geocore import Record, Span
from geocore.bootstrap.selection import most_useful
from geocore.formats import write_records
from tests.invented import reports


def tagged(text, score, length=4):
    return Record(text, [Span(0, length, "PLT", score)])


def test_doubt_counts_for_the_reading_that_it_takes():
    pool = [tagged("锦澜花园", 0.99), tagged("听荷雅苑" + "很长的一段话" * 9, 0.5), tagged("青杉人家", 0.5), Record("")]
    assert list(most_useful(pool[:3], [])) == [2, 1, 0] and len(list(most_useful(pool, []))) == 4


def test_what_has_been_labelled_is_worth_less():
    assert next(most_useful([tagged("锦澜花园", 0.5), tagged("听荷雅苑", 0.6)], ["锦澜花园1幢"] * 3)) == 1


def test_near_copies_are_spread_out():
    copies = [tagged(f"锦澜花园{number}幢", 0.3) for number in range(10, 90)]
    others = [tagged(f"{name}12幢", 0.6) for name in ("听荷雅苑", "青杉人家", "鹭影小区", "海韵华府")]
    order = list(most_useful(copies + others, []))
    assert order[0] < 80 and set(order[:7]) > {80, 81, 82, 83}


def test_simulate_gives_a_curve_for_each_strategy_and_seed(geoanno, tmp_path):
    records = reports(160)
    write_records(records, tmp_path / "train.jsonl")
    write_records(reports(20, seed=1), tmp_path / "dev.jsonl")
    files = tmp_path / "train.jsonl", "--dev", tmp_path / "dev.jsonl"
    code, rows, said = geoanno("simulate", *files, "--seeds", 2, "--method", "crf", "--epochs", 2)
    assert code == 0 and "Random order ends at" in said
    half = sum(len(record.text) for record in records) / 2
    curves = [
        [r for r in rows if (r["strategy"], r["seed"]) == (s, seed)] for seed in (0, 1) for s in ("random", "active")
    ]
    assert all(0.95 * half < curve[-1]["characters"] <= half and curve[-1]["f1"] > 0.9 for curve in curves)
    assert curves[0][0] | {"strategy": "active"} == curves[1][0], "both start from the same records"
    assert geoanno("simulate", *files, "--strategy", "lucky")[0] == 2
