"""`maps import --each`: every input becomes a run of its own."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from maps_core.errors import UserError
from maps_core.io.files import check_names_differ, subfolder_afresh
from maps_import.account import Account
from maps_import.importing import Imported, import_run
from maps_import.inputs import Format, format_of, read_sources
from maps_import.options import ImportOptions, Input


def check_each(inputs: Sequence[Input], options: ImportOptions) -> None:
    """Refuse what can be seen quickly, before any run is made."""
    if options.truth:
        raise UserError("--truth: with --each, each file's truth is the .csv file of the same name beside it")
    check_names_differ(each.path.stem for each in inputs)
    for each in inputs:
        if format_of(each.path) is Format.RADAR:
            read_sources([each], options, Account())


def import_one(folder: Path, options: ImportOptions, given: Input) -> Imported:
    """Make the run `folder/STEM`. Its truth is STEM.csv, if that lies beside the input."""
    beside = (given.path.with_suffix(suffix) for suffix in (".csv", ".CSV"))
    truth = next((path for path in beside if path.is_file() and path != given.path), None)
    return import_run([given], subfolder_afresh(folder, given.path.stem), replace(options, truth=truth))
