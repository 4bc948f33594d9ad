"""The embedded index under several writing processes, and under kills."""

import random
import subprocess
import sys
import time

from acird.method.search.engine import IndexedPage, Phrase, Search
from acird.storage.index.embedded import EmbeddedIndex

WRITER = """
import sys
from pathlib import Path
from acird.method.search.engine import IndexedPage
from acird.storage.index.embedded import EmbeddedIndex

index = EmbeddedIndex(Path(sys.argv[1]))
for page_id in range(int(sys.argv[2]), int(sys.argv[3])):
    index.put([IndexedPage(page_id, 1, "common " * 50)])
    print(page_id, flush=True)
index.close()
"""


def start_writer(folder, first, end):
    command = [sys.executable, "-c", WRITER, str(folder), str(first), str(end)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)


def listed(index):
    [matches] = index.search(Search(Phrase(("common",)), depth=10_000))
    return sorted(page_id for page_id, _ in matches.hits)


def test_processes_write_at_once_and_leave_no_stray_files(tmp_path):
    index = EmbeddedIndex(tmp_path / "index")
    index.create("owner")
    writers = [start_writer(tmp_path / "index", first, first + 20) for first in (1, 21, 41)]
    while any(each.poll() is None for each in writers):
        found = listed(index)
        assert len(found) == len(set(found))
        time.sleep(0.01)
    assert [len(each.communicate()[0].split()) for each in writers] == [20] * 3
    assert listed(index) == list(range(1, 61))
    assert len(list((tmp_path / "index" / "pages").glob("*.term"))) < 10


def test_a_kill_during_a_write_loses_no_page_that_was_written(tmp_path):
    index, chance, written = EmbeddedIndex(tmp_path / "index"), random.Random(0), [0]
    index.create("owner")
    for _ in range(8):
        writer = start_writer(tmp_path / "index", written[-1] + 1, 10_000)
        written.append(int(writer.stdout.readline()))
        time.sleep(chance.uniform(0, 0.05))
        writer.kill()
        written += map(int, writer.stdout.read().split())
        writer.communicate()
        assert index.owner() == "owner"
        assert listed(index) in (written[1:], [*written[1:], written[-1] + 1])
    index.put([IndexedPage(written[-1] + 1, 1, "common")])
    index.close()
    assert listed(index) == list(range(1, written[-1] + 2))
