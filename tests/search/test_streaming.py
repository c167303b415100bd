import itertools
import threading
from pathlib import Path

import pandas as pd
import pytest

import fca_pandas as fca
from fca_pandas.io import parquet
from fca_pandas.search import buffers
from tests.support import LOGICS, contranominal, random_table


def in_order(concepts):
    return concepts.sort_values("intent", ignore_index=True)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("batch_size", [97, 4000, 10**6])
def test_batches_make_up_the_lattice(threads, batch_size, monkeypatch):
    monkeypatch.setattr(buffers, "OUTPUT_SETS", 300)
    monkeypatch.setattr(buffers, "QUOTA", 100)
    table = random_table(200, 22, 0.35)
    with fca.option_context(threads=threads):
        batches = list(table.fca.iter_concepts(batch_size=batch_size))
    assert {len(batch) for batch in batches[:-1]} <= {batch_size}
    assert 0 < len(batches[-1]) <= batch_size
    whole = pd.concat(batches)
    assert whole.index.equals(pd.RangeIndex(len(whole)))
    assert whole.extent.array.pending
    assert in_order(whole).equals(in_order(table.fca.concepts()))


@pytest.mark.parametrize("logic", LOGICS)
def test_graded_batches(logic):
    table = fca.load_dataset("table1")
    whole = pd.concat(table.fca.iter_concepts(batch_size=1, logic=logic))
    pd.testing.assert_frame_equal(in_order(whole), in_order(table.fca.concepts(logic=logic)))


def test_an_endless_lattice_streams_and_rests_between_batches():
    before = threading.active_count()
    with fca.option_context(max_memory=2**25):
        batches = contranominal(60).fca.iter_concepts(batch_size=50_000)
        assert sum(map(len, itertools.islice(batches, 30))) == 1_500_000
    assert threading.active_count() == before


def test_nothing_to_stream():
    assert list(contranominal(3).fca.iter_concepts(min_count=9)) == []
    with pytest.raises(ValueError, match="batch_size"):
        contranominal(3).fca.iter_concepts(batch_size=0)


@pytest.mark.parametrize("name", ["planets", "table1"])
def test_a_data_set_reads_back(name, tmp_path):
    table = fca.load_dataset(name)
    concepts = table.fca.concepts()
    assert table.fca.write_concepts(tmp_path / "all", extents=True, batch_size=3) == len(concepts)
    pd.testing.assert_frame_equal(in_order(pd.read_parquet(tmp_path / "all")), in_order(concepts))
    assert table.fca.write_concepts(tmp_path / "all", min_count=99) == 0
    assert pd.read_parquet(tmp_path / "all").columns.tolist() == ["intent", "count", "support"]
    assert [path.name for path in tmp_path.iterdir()] == ["all"]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("existing", [False, True])
@pytest.mark.parametrize("moment", ["writing", "renaming"])
def test_an_interrupted_write_changes_nothing(existing, moment, tmp_path, monkeypatch):
    if existing:
        contranominal(3).fca.write_concepts(tmp_path / "lattice")
    before, write, rename = contents(tmp_path), parquet._write_part, Path.rename

    def interrupt(*_):
        raise KeyboardInterrupt

    if moment == "writing":
        monkeypatch.setattr(parquet, "_write_part", lambda *a: (write, interrupt)[a[2] == 2](*a))
    else:
        monkeypatch.setattr(Path, "rename", lambda a, b: (rename, interrupt)[a.name == "new"](a, b))
    with pytest.raises(KeyboardInterrupt):
        contranominal(6).fca.write_concepts(tmp_path / "lattice", batch_size=10)
    assert contents(tmp_path) == before


def test_other_files_are_never_replaced(tmp_path):
    (tmp_path / "thesis.tex").write_text("years of work")
    for path in (tmp_path, tmp_path / "thesis.tex"):
        with pytest.raises(FileExistsError, match="thesis.tex"):
            contranominal(3).fca.write_concepts(path)
    assert contents(tmp_path) == {tmp_path / "thesis.tex": b"years of work"}
