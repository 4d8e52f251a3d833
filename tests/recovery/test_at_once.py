"""Two people saving at the same moment."""

from contextlib import closing
from functools import partial
from threading import Timer

import pytest

from benchmarks.endurance.scenarios import at_once, collisions
from benchmarks.endurance.trial import Trial
from geocore.records import Record
from geocore.sites.fixes import Change, Fix
from geocore.sites.shapes import Report
from geocore.workspace import Workspace
from geocore.workspace.campaigns import start_campaign
from geocore.workspace.investigations import create_investigation


def test_annotators_managers_and_importers(stack):
    collisions(stack, [stack.join(f"at-once-{number}@example.org") for number in range(2)], rounds=1)


def test_an_import_waits_for_the_request_that_a_killed_one_left_on_its_way(stack, monkeypatch):
    with closing(Trial(stack, seeded=1)) as trial:
        records, call, late = list(map(Record, trial.invent(3))), trial.servers.label_studio.call, []

        def dying(*request):
            late.append(Timer(1, call, request))
            late[0].start()
            raise KeyboardInterrupt

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(trial.servers.label_studio, "call", dying)
            trial.take_in(records)
        assert trial.take_in(records) == 0
        late[0].join()
        trial.check()


def test_two_analysts_fixing_one_investigation(tmp_path):
    investigation = create_investigation(Workspace(tmp_path, create=True), "一月")
    investigation.add_reports([Report("1", "男，40岁。他常说一醉方休，也说八面来风。", publisher="深圳市")])
    names = ["一醉方休", "八面来风"]
    at_once(*(partial(investigation.add_fix, Fix(Change.ADD, [], name)) for name in names))
    at_once(*[partial(investigation.add_fix, Fix(Change.DATE, ["一醉方休"], None))] * 2)
    snapshot = investigation.snapshot()
    assert list(snapshot.ledger.mentions["mention"]) == names and len(snapshot.fixes) == 3


def test_two_managers_of_one_campaign(tmp_path):
    records = [Record(f"张三13800000000朝阳区阳光花园{number}号楼") for number in range(1, 9)]
    campaign, handed = start_campaign(Workspace(tmp_path, create=True), "one", records, ["阳光花园"]), []

    def hand_out():
        with campaign.handing_out(4) as chosen:
            handed.extend(record.text for record in chosen)

    at_once(hand_out, hand_out)
    assert sorted(handed) == [record.text for record in records]
    at_once(*(partial(campaign.decide, ["月光花园", name], accept=True) for name in ("星光花园", "霞光花园")))
    assert len(campaign.dictionary().names) == 4
