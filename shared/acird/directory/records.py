"""Records that a program gives. They are read as the lines of a JSON Lines file are."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import chain, islice

from acird.errors import InputError
from acird.formats.items import Item
from acird.formats.json_records import SAMPLE_RECORDS, JsonRecords
from acird.formats.records import Model, validated


def items_of(records: Iterable[object]) -> Iterator[Item]:
    """Read records to import, and name the keys that were not read."""
    reader, numbered = _sampled(records)
    for number, record in numbered:
        yield from reader.items(number, record)
    yield from reader.remarks()


def each_validated(model: type[Model], records: Iterable[object]) -> Iterator[Model]:
    """Read records one by one. An error says which of them is wrong."""
    reader, numbered = _sampled(records)
    for number, record in numbered:
        try:
            fields = reader.fields(number, record)[1] if isinstance(record, dict) else record
            yield validated(model, fields)
        except InputError as error:
            raise type(error)(f"record {number}: {error}") from None


def _sampled(records: Iterable[object]) -> tuple[JsonRecords, Iterator[tuple[int, object]]]:
    rest = map(_without_gaps, records)
    sample = list(islice(rest, SAMPLE_RECORDS))
    return JsonRecords(sample, lambda: sample, is_export=False), enumerate(chain(sample, rest), 1)


def _without_gaps(record: object) -> object:
    if not isinstance(record, Mapping):
        return record
    return {str(key): value for key, value in record.items() if not _is_gap(value)}


def _is_gap(value: object) -> bool:
    """Tell pandas' empty cells, NaN and NaT, which alone differ from themselves."""
    return isinstance(value, float | datetime) and value != value
