import pytest

from geocore.quality import tables
from geocore.quality.advice import Need, advise


@pytest.mark.parametrize(
    ("marked", "problem"),
    [
        ("[翠苑:PLT]旁[梧桐里:PLT]", "repeated"),
        ("[翠苑:PLT]，即[翠苑:PLT]", None),
        ("[ 翠苑:PLT]", "edge"),
        ("[翠苑，:PLT]", "edge"),
        ("[翠苑):PLT]", "edge"),
        ("[翠苑（东门）:PLT][3#:INF][-:INF]", None),
        ("[1380000010:TEL]", "phone"),
        ("[138000001011:TEL]", "phone"),
        ("[电话13800000101:TEL]", "phone"),
        ("[+86 138-0000-0101:TEL][138****0104:TEL][（0571）88000107:TEL][１３８０００００１０１:TEL]", None),
        ("[021-50000109转12:TEL][400-000-0101:TEL][13800000101-1234:TEL]", None),
        ("[浙江省:prov][南京市:city]", "divisions"),
        ("[江苏省杭州市西湖区:LOC]", "divisions"),
        ("[浙江:prov][杭州:city][西湖区:district]", None),
        ("从[湖北省:PLACE]到[深圳市:PLACE]", None),
    ],
)
def test_a_problem_is_found_and_its_look_alike_is_not(note, audit, marked, problem):
    assert list(audit([note(marked)], key_labels={}).whole.tally) == ([problem] if problem else [])


def test_the_rarer_label_of_a_string_is_the_problem(note, audit):
    marked = ["[翠苑:A][12号:A]", "[翠苑:A][12号:B]", "[翠苑:B]", "[翠苑:redundant]"]
    figures = audit([note(text, task) for task, text in enumerate(marked)])
    assert {s.task_id: found for s, found in figures.findings.items()} == {2: {"two_ways": "翠苑: A ×2, B ×1"}}


def test_each_batch_is_judged_by_itself_with_its_reasons(note, audit):
    good = [note("[翠苑:PLT]" if task < 9 else "[王明:PER]", task, batch="good") for task in range(10)]
    bad = [note("[翠苑:PLT]" if task < 13 else "[王明:PER]", task, "bo", batch="bad") for task in range(10, 20)]
    figures = audit(good + bad)
    failed, passed = tables.gate(figures)
    assert failed["reasons"] == [
        {"problem": "missing_key", "label": "PLT", "annotations": 7, "share": 0.7, "limit": 0.6}
    ]
    assert (passed["verdict"], figures.training, failed.behind("reasons", None)) == ("passed", good, bad[3:])
    assert [row["coverage"]["PLT"] for row in tables.annotators(figures)] == [0.9, 0.3]
    assert [advice.need for advice in advise(figures, 5)] == [Need.FAILED_BATCH, Need.OVERLAP]
    assert audit(good + bad, key_labels={"PLT": 0.3}).failed == []
    assert audit(good + bad, key_labels={"PLT": 1}).failed == ["bad", "good"]


def test_what_was_overruled_or_sent_back_no_longer_fails_a_batch_but_still_counts_for_its_author(note, audit):
    loose = [note("[翠苑，:A]", task, sent_back=task == 0) for task in range(4)]
    assert audit(loose).failed == [""]
    figures = audit([*loose, note("[翠苑:A]，", 1, "manager", ruling=True, ground_truth=True)])
    assert (figures.failed, figures.whole.tally["edge"], figures.annotators["an"].tally["edge"]) == ([], 2, 4)
