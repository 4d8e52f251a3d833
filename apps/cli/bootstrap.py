"""Commands that make labelled data out of raw records: dictionary, autolabel, workbooks, collect, corpus, simulate."""

import pickle
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from apps.cli import campaign
from apps.cli.campaign import CampaignName, NameColumn, read_dictionaries
from apps.cli.options import Columns, Input, Output, Scheduler, WorkspaceFolder, say
from geocore.batch.jobs import Autolabel, counted
from geocore.batch.running import run
from geocore.errors import InputError
from geocore.formats import Block, Source, read_records, write_blocks, write_records, write_rows
from geocore.formats.output import replacing
from geocore.formats.source import temporary_space
from geocore.records import Record

if TYPE_CHECKING:
    from geocore.bootstrap.dictionary import Dictionary

commands = typer.Typer()
commands.add_typer(campaign.commands, name="bootstrap")

Folder = Annotated[Path, typer.Option("--output", "-o", help="A new or empty folder.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same files.")]
SHOWN_PROBLEMS = 20


@commands.command()
def dictionary(
    sources: Annotated[list[str], typer.Argument(help="Files of names or, with --selector, URLs and saved pages.")],
    selector: Annotated[str | None, typer.Option(help="The CSS selector of the names on a page.")] = None,
    next_page: Annotated[str | None, typer.Option("--next", help="The CSS selector of links to more pages.")] = None,
    max_pages: Annotated[int, typer.Option(min=1, help="For each URL.")] = 300,
    name_column: NameColumn = None,
    output: Output = None,
    left_out: Annotated[Path | None, typer.Option(help="Write the other entries here, each with its reason.")] = None,
) -> None:
    """Gather community names from files and web pages, and clean them."""
    from geocore.bootstrap.dictionary import Dictionary, read_names
    from geocore.bootstrap.name_lists import crawl_names, saved_page_names
    from geocore.formats.page import EXTENSIONS
    from geocore.sites.crawl import Crawler, Limits

    names = list[str]()
    for source in sources:
        is_url = source.lower().startswith(("http://", "https://"))
        if not is_url and not source.lower().endswith(EXTENSIONS):
            names += read_names(source, name_column)
        elif not selector:
            raise InputError(f"{source}: say where the names are on the page, such as --selector '.list .name'.")
        elif is_url:
            say(f"Fetching {source}")
            names += crawl_names(source, selector, next_page, Crawler(Limits(pages=max_pages, seconds=10 * max_pages)))
        else:
            names += saved_page_names(Source.open(source), selector)
    cleaned = Dictionary.of(names)
    if left_out:
        write_rows(({"text": name, "reason": str(flaw)} for name, flaw in cleaned.left_out), left_out)
    write_records(map(Record, cleaned.names), output)
    _describe(cleaned)


@commands.command()
def autolabel(
    input: Input,
    dictionary: Annotated[list[str], typer.Option(help="A file of community names. Repeat it for more.")],
    column: Columns = None,
    name_column: NameColumn = None,
    output: Output = None,
    set_aside: Annotated[Path | None, typer.Option(help="Write the other records here, each with its reason.")] = None,
    scheduler: Scheduler = None,
) -> None:
    """Label PER, TEL, LOC, PLT and INF in the records that name exactly one community of a dictionary."""
    from geocore.bootstrap.autolabel import Outcome, screen
    from geocore.bootstrap.dictionary import Dictionary

    if set_aside and output and set_aside.resolve() == output.resolve():
        raise InputError(f"{output}: give --set-aside and --output different files.")
    names, counts = Dictionary.of(read_dictionaries(dictionary, name_column)), Counter[str]()
    _describe(names)
    records = screen(read_records(input, column or ()))
    with run(Autolabel(names, output, set_aside), records, say, scheduler, output) as results:
        write_blocks(_kept(counted(results, counts), set_aside, input), output, like=input)
    total, count = counts.total(), counts.pop(Outcome.KEPT, 0)
    say(f"Kept {count:,} of {total:,} records. Set aside: {_tally(counts)}.")


@commands.command()
def workbooks(
    input: Input,
    output: Folder,
    count: Annotated[int, typer.Option("--count", "-n", min=1, help="How many workbooks.")] = 1,
    sort: Annotated[Literal["length", "similarity", "random"], typer.Option(help="Before splitting.")] = "length",
    label: Annotated[list[str] | None, typer.Option(help="Repeat it to set the legend. Default: those in use.")] = None,
    seed: Seed = 0,
    column: Columns = None,
) -> None:
    """Sort records and share them out among Excel workbooks, to be corrected a character a cell."""
    from geocore.bootstrap.workbooks import Order, make_workbooks, sort_records

    files = make_workbooks(sort_records(_some_records(input, column), Order(sort), count, seed), count, label or ())
    _write_folder(output, files)
    write_rows({"file": str(output / name)} for name in files)


@commands.command()
def collect(
    files: Annotated[list[Path], typer.Argument(help="Corrected workbooks, or folders of them.")],
    project: Annotated[str | None, typer.Option(help="A Label Studio project, in place of a campaign.")] = None,
    campaign: CampaignName = None,
    force: Annotated[
        bool, typer.Option("--force", help="Take in those that fail too, or one alone that is untouched.")
    ] = False,
    workspace: WorkspaceFolder = None,
) -> None:
    """Take corrected workbooks through the quality gate, into a project or a campaign. Exits 1 if one stays out."""
    from geocore.quality.wording import Wording
    from geocore.workspace import Workspace
    from geocore.workspace.campaigns import find_campaign
    from ml_backend.collecting import collect_for_campaign, collect_for_project

    if project and campaign:
        raise InputError("Give --project or --campaign, not both.")
    # Excel keeps a file named ~$… beside each one that is open.
    paths = [path for given in files for path in (sorted(given.glob("[!~.]*.xlsx")) if given.is_dir() else [given])]
    if not paths:
        raise InputError(f"{files[0]}: there are no workbooks in it. Check the path.")
    opened, sources, wording = Workspace(workspace), list(map(Source.open, paths)), Wording()
    if project:
        returned = collect_for_project(opened, project, sources, force)
    else:
        returned = collect_for_campaign(find_campaign(opened, campaign), sources, force)
    for file in returned:
        row = {"file": file.name, "records": len(file.records), "collected": file.is_collected}
        write_rows([row | {"reasons": file.reasons(wording)}])
        for origin, problem, words in file.problems[:SHOWN_PROBLEMS]:
            say(f"{origin}: {wording.term(problem)} ({words})")
    if not all(file.is_collected for file in returned):
        say("Correct the workbooks that were not collected and run this again, or give one alone with --force.")
        raise typer.Exit(1)


@commands.command()
def corpus(
    inputs: Annotated[list[str], typer.Argument(help="Labelled records or workbooks.")],
    output: Folder,
    scheme: Annotated[
        Literal["bio", "bios", "bioes", "bmes", "jsonl"], typer.Option(help="The files' format.")
    ] = "bio",
    dev: Annotated[float, typer.Option(min=0, max=1, help="The share for dev.")] = 0.1,
    test: Annotated[float, typer.Option(min=0, max=1, help="The share for test.")] = 0.1,
    seed: Seed = 0,
    expand: Annotated[int, typer.Option(min=0, help="Add up to so many variants of each training record.")] = 0,
    dictionary: Annotated[list[str] | None, typer.Option(help="More communities for the variants.")] = None,
    name_column: NameColumn = None,
) -> None:
    """Split labelled records into train, dev and test, and expand the training part."""
    from geocore.bootstrap.corpus import corpus_files, make_corpus
    from geocore.bootstrap.dictionary import Dictionary

    if dev + test >= 1:
        raise InputError("--dev and --test leave nothing to train on. Give shares such as 0.1.")
    records = [record for input in inputs for record in _some_records(input)]
    if not any(record.spans for record in records):
        raise InputError(f"{inputs[0]}: there are no labelled spans in it. Give records with spans.")
    names = Dictionary.of(read_dictionaries(dictionary or (), name_column)).names
    parts = make_corpus(records, dev, test, seed, expand, names)
    _write_folder(output, corpus_files(parts, scheme))
    write_rows([{name: len(part) for name, part in parts.items()}])


@commands.command()
def simulate(
    records: Annotated[str, typer.Argument(help="Labelled records, to be revealed a batch at a time.")],
    dev: Annotated[str, typer.Option(help="Labelled records to score on.")],
    strategy: Annotated[list[str] | None, typer.Option(help="Repeat it. Default: random and active.")] = None,
    seeds: Annotated[int, typer.Option(min=1, help="How many.")] = 3,
    share: Annotated[float, typer.Option(min=0, max=1, help="Stop at this share of the characters.")] = 0.5,
    method: Annotated[str, typer.Option(help="As for train.")] = "bilstm-crf",
    epochs: Annotated[int, typer.Option(min=1, help="Of each model.")] = 10,
    output: Output = None,
) -> None:
    """Replay a labelled corpus in random and in active order, and give the learning curves."""
    from geocore.bootstrap import simulation
    from geocore.tagging.settings import Settings

    strategies = list(dict.fromkeys(strategy or simulation.STRATEGIES))
    corpus, scored, points = _some_records(records), _some_records(dev), list[simulation.Point]()

    def rows() -> Iterator[dict]:
        for point in simulation.simulate(corpus, scored, strategies, seeds, share, Settings(method, epochs)):
            say(f"Seed {point.seed}, {point.strategy}: F1 {100 * point.f1:.1f} at {point.characters:,} characters.")
            points.append(point)
            yield point._asdict()

    write_rows(rows(), output)
    if len(curves := simulation.mean_curves(points)) > 1:
        needed = simulation.share_needed(curves)
        verdict = f"reaches it with {needed:.0%} of the characters" if needed else "does not reach it"
        say(f"Random order ends at F1 {100 * curves['random'][-1][1]:.1f}. Active order {verdict}.")


def _kept(pairs: Iterator[tuple[Block, Block]], set_aside: Path | None, input: str) -> Iterator[Block]:
    """Writes the others last, but before the output takes its place, so that a failure leaves neither."""
    with tempfile.TemporaryFile() as others:
        count = 0
        for kept, other in pairs:
            yield kept
            with temporary_space():
                pickle.dump(other, others)
            count += 1
        if set_aside:
            others.seek(0)
            write_blocks((pickle.load(others) for _ in range(count)), set_aside, like=input)


def _some_records(input: str, columns: list[str] | None = None) -> list[Record]:
    if records := [record for record in read_records(input, columns or ()) if record.text.strip()]:
        return records
    raise InputError(f"{input}: there is no text in it. Check the file.")


def _write_folder(folder: Path, files: dict[str, bytes]) -> None:
    """What is in a folder may be someone's corrections, so it is never replaced."""
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder} exists and is not empty, so it is not replaced. Choose another folder.")
    with replacing(folder) as draft:
        draft.mkdir()
        for name, content in files.items():
            (draft / name).write_bytes(content)


def _describe(dictionary: "Dictionary") -> None:
    flaws = Counter(str(flaw) for _, flaw in dictionary.left_out)
    say(f"Dictionary: {len(dictionary.names):,} names. Left out: {_tally(flaws)}.")


def _tally(counts: Counter[str]) -> str:
    return ", ".join(f"{reason} {count:,}" for reason, count in counts.most_common()) or "none"
