"""The cap refuses one item, and leaves the caller, the other items and the machine as they were."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import psutil
import pytest

from acird.errors import InputError, LimitError, with_exception
from acird.formats import cap
from tests.support.commands import eventually
from tests.support.misreaders import obey, obey_all, peak_when_refused

ROOT = Path(__file__).parents[3]


def outcomes(*orders):
    return [str(value) for _, value in cap.each(obey, orders)]


def has_ended(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize(
    ("order", "outcome"),
    [
        ("hoard", "reading it is past the limit of 500 MB of memory"),
        ("crash", "reading it crashed the parser (SIGSEGV)"),
        ("gush", "what it holds is past the limit of 100 MB"),
        ("refuse", "not this one"),
        ("slip", "an internal error, which the log describes"),
        ("print", "done"),
    ],
)
def test_a_bad_item_costs_only_itself(order, outcome):
    assert outcomes("rest", order, "rest") == ["done", outcome, "done"]


def test_time_runs_out_even_inside_c_code(short_cap):
    assert outcomes("rest", "spin", "rest") == [
        "done",
        "reading it is past the limit of 1 s",
        "done",
    ]


def test_a_child_stays_under_500_mb():
    assert 300e6 < cap.call(peak_when_refused, None) < 500e6


def test_an_item_is_not_refused_for_what_earlier_ones_left_behind():
    assert outcomes("keep 300 MB", "keep 300 MB") == ["done", "done"]
    cap.stop_children()


def test_an_item_is_not_refused_because_somebody_killed_the_child(tmp_path):
    assert cap.call(obey, ("die once", tmp_path / "died")) == "done"
    psutil.Process(pid := cap.call(obey, "pid")).kill()
    eventually(lambda: has_ended(pid))
    assert list(cap.stream(partial(obey_all, "rest"))) == ["done"]


def test_one_child_serves_request_after_request():
    assert len({*outcomes(*["pid"] * 600), *outcomes("pid")}) == 1


def test_large_results_are_made_only_as_they_are_taken(tmp_path):
    results = cap.each(obey, [("12 MB", tmp_path / str(number)) for number in range(5)])
    next(results)
    assert len(list(tmp_path.iterdir())) == 2
    assert len(list(results)) == 4


def test_threads_get_their_own_results():
    with ThreadPoolExecutor(8) as threads:
        assert list(threads.map(partial(cap.call, str), range(200))) == list(map(str, range(200)))


def test_a_stream_gives_what_came_before_its_refusal():
    values = cap.stream(partial(obey_all, "rest", "hoard", "rest"))
    assert next(values) == "done"
    with pytest.raises(LimitError, match="500 MB"):
        next(values)


def test_a_stream_that_is_left_unfinished_ends_its_child():
    values = cap.stream(partial(obey_all, *["pid"] * 100_000))
    pid = next(values)
    values.close()
    assert has_ended(pid)
    assert outcomes("rest") == ["done"]


def test_items_before_a_break_in_their_source_are_read():
    results = cap.each(str.upper, obey_all("rest", "refuse"))
    assert next(results) == ("done", "DONE")
    with pytest.raises(InputError, match="not this one"):
        next(results)


def test_a_child_that_cannot_start_is_not_blamed_on_the_input():
    cap.stop_children()
    cap.start_early("no_such_module")
    with pytest.raises(ChildProcessError, match="no_such_module"):
        outcomes("rest")


def test_a_busy_child_ends_with_its_killed_parent(tmp_path):
    """The script has no `__main__` guard, and finds its modules by changing `sys.path`."""
    marker = tmp_path / "pid"
    (script := tmp_path / "script.py").write_text(
        f"import sys; sys.path.insert(0, {str(ROOT)!r})\n"
        "import os; os.environ['ACIRD_PARSE_SECONDS'] = '600'\n"
        "from acird.formats import cap\n"
        "from tests.support.misreaders import obey\n"
        f"cap.call(obey, ('tell and spin', {str(marker)!r}))\n"
    )
    with subprocess.Popen([sys.executable, script]) as parent:
        try:
            pid = int(eventually(lambda: marker.exists() and marker.read_text()))
        finally:
            parent.kill()
    eventually(lambda: has_ended(pid))


def test_only_the_log_and_admins_are_told_what_a_reader_raised(caplog):
    [(_, refusal)] = cap.each(obey, ["slip"])
    [record] = caplog.records
    assert "IndexError: list index out of range" in record.error
    assert "IndexError" in with_exception(str(refusal))
