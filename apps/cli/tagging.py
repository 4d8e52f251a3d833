"""Commands on files: tag, train, evaluate, compare and convert."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from apps.cli.options import Columns, Input, Output, Scheduler, say
from geocore.batch.jobs import Tag
from geocore.batch.running import run
from geocore.errors import InputError
from geocore.formats import read_records, write_blocks, write_records, write_rows
from geocore.quality.scores import summarise
from geocore.records import Record
from geocore.tagging.model import Model, load_model
from geocore.tagging.settings import ADVERSARIAL, METHODS, RELATION_METHODS, Settings

Labelled = Annotated[str, typer.Argument(help="Labelled records.")]
Epochs = Annotated[int | None, typer.Option(min=1, help="Default: by the size of the corpus.")]
Seed = Annotated[int, typer.Option(help="The same seed gives the same model.")]
Gaps = Annotated[
    list[str] | None, typer.Option("--gap", help="LABEL=N sets AGG by hand. Default: on where it helps on dev.")
]
Encoder = Annotated[
    str | None,
    typer.Option(help="A name on the model hub, or a folder. Default: BERT for bert-crf, else the small BiLSTM."),
]
Method = Annotated[str, typer.Option(help=f"{', '.join(METHODS)}. For relations too: {', '.join(RELATION_METHODS)}.")]
Adversarial = Annotated[bool, typer.Option(help="A BiLSTM trains twice as long, and gains about half a point.")]


def tag(
    input: Input,
    model: Annotated[str, typer.Option(help="delivery, address, place-names, geography, outbreak, or a folder.")],
    column: Columns = None,
    output: Output = None,
    agg: Annotated[bool, typer.Option(help="Merge fragments, for the labels that the model has gaps for.")] = True,
    min_score: Annotated[
        float | None, typer.Option(min=0, max=1, help="Leave out less sure spans. Default: the model's own setting.")
    ] = None,
    scheduler: Scheduler = None,
) -> None:
    """Find labelled spans in texts, and their relations where the model knows some."""
    tagger = load_model(model) if agg else replace(load_model(model), gaps={})
    tagger = tagger if min_score is None else replace(tagger, min_score=min_score)
    with run(Tag(tagger, output), read_records(input, column or ()), say, scheduler, output) as blocks:
        write_blocks(blocks, output, like=input)


def train(
    records: Labelled,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model's folder.")],
    dev: Annotated[str | None, typer.Option(help="Labelled records that choose the epoch and the gaps.")] = None,
    method: Method = Settings.method,
    epochs: Epochs = None,
    seed: Seed = Settings.seed,
    start: Annotated[str | None, typer.Option("--from", help="Train this model further.")] = None,
    agg: Annotated[bool, typer.Option(help="Merge fragments.")] = True,
    gap: Gaps = None,
    encoder: Encoder = Settings.encoder,
    word_vectors: Annotated[Path | None, typer.Option(help="Your own, in word2vec text format.")] = None,
    adversarial: Adversarial = False,
    rules: Annotated[Path | None, typer.Option(help="For rules and pipeline: your own file of patterns.")] = None,
    features: Annotated[
        str, typer.Option(help="For maxent: any of F0, F1, F2 and F3, joined by +.")
    ] = Settings.features,
    language: Annotated[str, typer.Option(help="For maxent's F2 and F3: zh or de.")] = Settings.language,
) -> None:
    """Train a model. Run again after an interruption, it resumes."""
    from geocore.tagging import training

    settings = Settings(
        method,
        epochs,
        seed,
        agg,
        _gaps(gap) if agg else None,
        adversarial=ADVERSARIAL * adversarial,
        word_vectors=word_vectors,
        encoder=encoder,
        rules=rules,
        features=features,
        language=language,
    )
    model = training.train(
        _labelled(records), _labelled(dev) if dev else [], settings, output, load_model(start) if start else None, say
    )
    _describe(model)


def distil(
    records: Labelled,
    unlabelled: Annotated[str, typer.Argument(help="More texts of the same kind.")],
    teacher: Annotated[list[str], typer.Option(help="A model trained on the same labels. Several vote.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The model's folder.")],
    dev: Annotated[str | None, typer.Option(help="Labelled records that choose the epoch and the gaps.")] = None,
    column: Columns = None,
    epochs: Epochs = None,
    seed: Seed = Settings.seed,
) -> None:
    """Train a small, fast BiLSTM-CRF on what a larger model makes of unlabelled texts."""
    from geocore.tagging import distillation

    texts, teachers = [record.text for record in read_records(unlabelled, column or ())], list(map(load_model, teacher))
    splits = _labelled(records), texts, _labelled(dev) if dev else []
    method = "pipeline" if any(record.relations for record in splits[0]) else Settings.method
    _describe(
        distillation.distil(*splits, teachers, Settings(method, epochs, seed, adversarial=ADVERSARIAL), output, say)
    )


def evaluate(
    gold: Labelled,
    predicted: Annotated[str, typer.Argument(help="The same texts, as tagged.")],
    output: Output = None,
) -> None:
    """Precision, recall and F1 of exact spans and of relations, over all and by label."""
    wanted, found = _labelled(gold), list(read_records(predicted))
    write_rows([summarise(wanted, found, any(record.relations for record in (*wanted, *found)))], output)


def compare(
    records: Labelled,
    dev: Annotated[str, typer.Option(help="Labelled records to score on.")],
    method: Annotated[
        list[str] | None,
        typer.Option(help="Repeat it. Default: crf and bilstm-crf or, for relations, rules, pure and casrel."),
    ] = None,
    epochs: Epochs = None,
    seed: Seed = Settings.seed,
    gap: Gaps = None,
    encoder: Encoder = Settings.encoder,
    start: Annotated[str | None, typer.Option("--from", help="Its method starts from this model.")] = None,
    curve: Annotated[bool, typer.Option(help="Train on an eighth, a quarter and a half as well.")] = False,
    examples: Annotated[bool, typer.Option(help="Add each method's spans for every dev record.")] = False,
    output: Output = None,
) -> None:
    """Train several methods and score them side by side, each tagger with AGG off and on."""
    from geocore.tagging import comparison

    settings = Settings(epochs=epochs, seed=seed, gaps=_gaps(gap), encoder=encoder)
    labelled, scored = _labelled(records), _labelled(dev)
    base = load_model(start) if start else None
    methods = method or [
        *comparison.usual_methods(any(r.relations for r in labelled)),
        *([base.method] if base else []),
    ]
    rows = comparison.compare(labelled, scored, methods, settings, say, base, curve, examples)
    write_rows(rows, output)


def convert(
    input: Input,
    output: Annotated[str, typer.Argument(help="Its extension is the format. - is JSON Lines on standard output.")],
    column: Columns = None,
) -> None:
    """Convert between .jsonl, .txt, .csv, .tsv, .xlsx, .parquet, .json (Label Studio), .bio, .bios, .bioes, .bmes."""
    write_records(read_records(input, column or ()), output, as_workbook=True, like=input)


def _describe(model: Model) -> None:
    write_rows([{"model": str(model.folder), "method": model.method, "gaps": model.gaps, **model.card.get("dev", {})}])


def _labelled(path: str) -> list[Record]:
    records = list(read_records(path))
    if not any(record.spans for record in records):
        raise InputError(f"{path}: there are no labelled spans in it. Give records with spans.")
    return records


def _gaps(options: list[str] | None) -> dict[str, int] | None:
    gaps = {}
    for option in options or ():
        if not (match := re.fullmatch(r"(.+)=(\d+)", option)):
            raise InputError(f"--gap {option}: give a label and a number of characters, such as --gap PLT=2.")
        gaps[match[1]] = int(match[2])
    return gaps or None
