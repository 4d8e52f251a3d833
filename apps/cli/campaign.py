"""geoanno bootstrap: the loop from raw records and a dictionary to a model, kept in the workspace."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from apps.cli.options import Columns, Output, WorkspaceFolder, say
from geocore.errors import InputError
from geocore.formats import read_records, write_records, write_rows

if TYPE_CHECKING:
    from geocore.workspace.campaigns import Campaign

commands = typer.Typer(help="Take raw records and a dictionary to a model, round by round.", no_args_is_help=True)

CampaignName = Annotated[str | None, typer.Option("--campaign", help="Needed where the workspace has several.")]
NameColumn = Annotated[str | None, typer.Option(help="The column that holds the names, in a table.")]
Names = Annotated[list[str] | None, typer.Argument(help="Names, proposed or not.")]
NamesFile = Annotated[str | None, typer.Option("--file", help="A file of names, such as what is left of `names -o`.")]
ADVICE = {
    "train": "Next: `geoanno bootstrap round`.",
    "review": "Next: list the new names with `geoanno bootstrap names`, and `accept` or `reject` them.",
    "go on": "The dictionary is still growing. Next: another `geoanno bootstrap round`.",
    "stop": "You can stop: the last round added few names. More corrections may still improve the model.",
}


def read_dictionaries(files: Sequence[str], column: str | None) -> list[str]:
    from geocore.bootstrap.dictionary import read_names

    return [name for file in files for name in read_names(file, column)]


@commands.command()
def start(
    inputs: Annotated[list[str] | None, typer.Argument(help="Files of raw records.")] = None,
    dictionary: Annotated[list[str] | None, typer.Option(help="A file of community names. Repeat it for more.")] = None,
    campaign: Annotated[str, typer.Option(help="Its name. Start it again to add records or names.")] = "default",
    project: Annotated[str | None, typer.Option(help="Keep the corrections in this Label Studio project.")] = None,
    dev: Annotated[str | None, typer.Option(help="Labelled records to score each round on.")] = None,
    column: Columns = None,
    name_column: NameColumn = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Begin a campaign, or add to one."""
    from geocore.workspace import Workspace
    from geocore.workspace.campaigns import start_campaign

    records = [record for input in inputs or () for record in read_records(input, column or ())]
    names, scored = read_dictionaries(dictionary or (), name_column), list(read_records(dev)) if dev else []
    started = start_campaign(Workspace(workspace, create=True), campaign, records, names, project, scored)
    write_rows([{"campaign": campaign, "names": len(started.dictionary().names), "records": started.survey().counts}])
    _advise(started)


@commands.command("next")
def next_records(
    output: Output = None,
    count: Annotated[int, typer.Option("--count", "-n", min=1, help="How many records.")] = 200,
    campaign: CampaignName = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Hand out the records that are most worth correcting, for `workbooks` or `import`. None comes twice."""
    with _find(workspace, campaign).handing_out(count) as records:
        write_records(records, output)


@commands.command("round")
def run_round(
    start: Annotated[str | None, typer.Option("--from", help="Train this model further, such as delivery.")] = None,
    campaign: CampaignName = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Label by dictionary, add the corrections, expand, train, and propose new names."""
    from geocore.tagging.model import load_model

    found = _find(workspace, campaign)
    found.run_round(load_model(start) if start else None, say)
    write_rows([found.rounds()[-1] | {"model": str(found.model_folder)}])
    _advise(found)


@commands.command()
def names(
    state: Annotated[Literal["proposed", "accepted", "rejected", "listed"], typer.Option(help="Which.")] = "proposed",
    output: Output = None,
    campaign: CampaignName = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """List the proposed names, with their counts and examples."""
    write_rows(({"text": row.name, **row.evidence} for row in _find(workspace, campaign).names(state)), output)


@commands.command()
def accept(
    names: Names = None,
    file: NamesFile = None,
    min_count: Annotated[int | None, typer.Option(min=1, help="All proposed names with so many mentions.")] = None,
    min_score: Annotated[float | None, typer.Option(min=0, max=1, help="All proposed names that are so sure.")] = None,
    campaign: CampaignName = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Add names to the dictionary."""
    if not (names or file or min_count or min_score):
        raise InputError("Give names, --file, --min-count or --min-score.")
    found = _find(workspace, campaign)
    proposed = found.proposals(min_count or 1, min_score or 0) if min_count or min_score else []
    _decide(found, [*(names or ()), *(row.name for row in proposed)], file, accept=True)


@commands.command()
def reject(
    names: Names = None,
    file: NamesFile = None,
    rest: Annotated[bool, typer.Option("--rest", help="All the names that are still proposed.")] = False,
    campaign: CampaignName = None,
    workspace: WorkspaceFolder = None,
) -> None:
    """Keep names out of the dictionary. They are never proposed again."""
    if not (names or file or rest):
        raise InputError("Give names, --file or --rest.")
    found = _find(workspace, campaign)
    _decide(found, [*(names or ()), *(row.name for row in found.proposals() if rest)], file, accept=False)


@commands.command()
def status(output: Output = None, campaign: CampaignName = None, workspace: WorkspaceFolder = None) -> None:
    """Give each round's figures, and say whether to go on."""
    found = _find(workspace, campaign)
    write_rows(found.rounds(), output)
    if found.model:
        say(f"The model is {found.model_folder}.")
    _advise(found)


@commands.command()
def export(output: Output = None, campaign: CampaignName = None, workspace: WorkspaceFolder = None) -> None:
    """Write the corrected records and the dictionary's, for `corpus` or `train`."""
    found = _find(workspace, campaign)
    write_records(found.labelled(), output)
    for batch, count in found.held_by_gate().items():
        say(f"Left out: the corrections ({count:,}) of {batch}, which fails the gate. Fix it, or accept it there.")


def _find(workspace: Path | None, name: str | None) -> "Campaign":
    from geocore.workspace import Workspace
    from geocore.workspace.campaigns import find_campaign

    return find_campaign(Workspace(workspace), name)


def _decide(campaign: "Campaign", names: list[str], file: str | None, accept: bool) -> None:
    names += read_dictionaries([file] if file else [], None)
    write_rows([{"accepted" if accept else "rejected": campaign.decide(names, accept)}])
    _advise(campaign)


def _advise(campaign: "Campaign") -> None:
    from geocore.bootstrap.rounds import advise

    say(ADVICE[advise(campaign.rounds())])
