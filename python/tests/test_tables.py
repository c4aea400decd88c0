"""`snapback.load`."""

import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import snapback

FIXTURES = Path(__file__).parents[2] / "tests/fixtures"


def test_ids_stay_text_whatever_they_look_like(serve):
    Path("plan.toml").write_text("players = 3\nround = [{ duration_s = 1, countdown_s = 0 }]")
    server, address = serve("plan.toml", "--out", "data", "--code", "TEST")
    ids = ["007", "7", "NA"]
    bot = [sys.executable, "-m", "snapback", "bot", address, "--code", "TEST", "--participant"]
    bots = [subprocess.Popen([*bot, name]) for name in ids]
    assert [process.wait(90) for process in [*bots, server]] == [0] * 4
    assert sorted(snapback.load("data")["rounds"].participant) == ids


@pytest.mark.parametrize("fixture", ["format-1", "format-3", "format-3-threshold", "format-4"])
def test_a_study_and_its_export_give_the_same_typed_tables(fixture):
    Path("data").mkdir()
    shutil.copy(FIXTURES / fixture / "session.sqlite", "data")
    subprocess.run(
        [sys.executable, "-m", "snapback", "export", "data", "--to", "tables", "--excel"], check=True
    )
    tables = snapback.load("data", trajectories=False)
    for name, exported in snapback.load("tables").items():
        pd.testing.assert_frame_equal(tables[name], exported)
        assert [column for column in exported if exported[column].dtype == object] == []
    rounds = tables["rounds"]
    kinds = [rounds[column].dtype.kind for column in ["analysed", "round", "rtt_ms_p50", "round_started_at"]]
    assert kinds == ["b", "i", "f", "M"]
    stored = pd.read_csv(FIXTURES / fixture / "rounds.csv")
    assert rounds.rtt_ms_p50.equals(stored.rtt_ms_p50.astype(float))
