"""Agents in simulated studies and in live seats."""

import shutil
import sqlite3
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

import snapback

#: `cargo test --workspace` builds it.
RUST_AGENT = Path(__file__).parents[2] / "target/debug/examples/agent"


class Hopper:
    """As in `examples/agent.rs`."""

    def reset(self, seed):
        self.frame = seed % 40

    def act(self, observation):
        self.frame += 1
        present, x, y = (int(value) for value in observation["enemies"][0][:3])
        return snapback.action(move=1, jump=self.frame % 40 < 20, fire=present, aim=(x, y))


def write_plan(players, duration_s):
    defaults = f"duration_s = {duration_s}, countdown_s = 0, prediction = 'snap', jitter_ms = 5"
    text = f"players = {players}\ndefaults = {{ {defaults} }}\nfactors = {{ latency_ms = [50, 200] }}"
    Path("plan.toml").write_text(text)


def replays(folder):
    (file,) = Path(folder).glob("*.sqlite")
    with closing(sqlite3.connect(file)) as record:
        return record.execute("SELECT * FROM replays").fetchall()


def group_sizes(*folders, **options):
    snapback.report(*folders, to="report", **options)
    return sorted(pd.read_csv("report/tables/groups.csv").sessions)


def test_a_python_agent_and_a_rust_one_make_the_same_record():
    write_plan(players=2, duration_s=20)
    snapback.simulate("plan.toml", out="python", sessions=1, agent=Hopper, seats=[1], replays=True)
    subprocess.run([RUST_AGENT, "plan.toml", "rust"], check=True)
    ours, theirs = snapback.load("python"), snapback.load("rust")
    assert ours.keys() == theirs.keys()
    for name in ours:
        # Only a Python agent's code can be digested, and each run has names of its own.
        own = [
            "agent_version",
            "agent_run",
            "simulation",
            "session",
            "session_id",
            "played_in",
            "participant",
            "person",
        ]
        one, other = (it[name].drop(columns=own, errors="ignore") for it in (ours, theirs))
        assert one.equals(other), name
    assert replays("python") == replays("rust") != []
    rounds = ours["rounds"]
    assert rounds.agent.fillna("").tolist() == ["Hopper", ""] * 2
    assert set(rounds.player_kind) == {"bot"}
    assert rounds[rounds.seat == 1].kills.sum() > 0


def test_an_exception_comes_with_its_traceback_and_the_finished_sessions_stay():
    made = []

    class Fragile(Hopper):
        def __init__(self):
            made.append(self)

        def act(self, observation):
            return super().act(observation) if len(made) < 3 else 1 / 0

    write_plan(players=1, duration_s=1)
    with pytest.raises(ZeroDivisionError) as raised:
        snapback.simulate("plan.toml", out="data", sessions=4, agent=Fragile)
    assert raised.traceback[-1].name == "act"
    assert snapback.load("data")["sessions"].finished.tolist() == [True, True]


def test_sessions_are_added_only_for_the_same_version_and_on_request():
    class Changed(Hopper):
        def reset(self, seed):
            self.frame = 0

    write_plan(players=1, duration_s=1)
    snapback.simulate("plan.toml", out="data", sessions=1, agent=Hopper)
    with pytest.raises(snapback.SnapbackError, match="resume=True"):
        snapback.simulate("plan.toml", out="data", agent=Hopper, seed=2)
    with pytest.raises(snapback.SnapbackError, match="differed"):
        snapback.simulate("plan.toml", out="data", agent=Changed, name="Hopper", resume=True)
    snapback.simulate("plan.toml", out="data", sessions=3, agent=Hopper, resume=True)
    assert group_sizes("data") == [3]


def test_an_agent_that_does_nothing_is_still_analysed():
    class Still:
        def act(self, observation):
            return snapback.action()

    write_plan(players=1, duration_s=2)
    snapback.simulate("plan.toml", out="data", sessions=1, agent=Still)
    rounds = snapback.load("data")["rounds"]
    assert rounds.analysed.tolist() == [True, True]
    assert rounds.idle_s.tolist() == [2, 2]
    snapback.report("data", to="report")
    assert pd.read_csv("report/tables/flagged.csv").empty


def test_live_sessions_and_versions_of_an_agent_are_pooled_only_on_request(serve):
    def hopper(period):
        class Periodic:
            frame = 0

            def act(self, observation):
                self.frame += 1
                return snapback.action(move=1, jump=self.frame % period < 5)

        return Periodic

    write_plan(players=1, duration_s=1)
    server, address = serve("plan.toml", "--out", "data", "--code", "TEST", "--sessions", "3")
    for period in (40, 20, 40):
        snapback.join(address, code="TEST", agent=hopper(period))
    assert server.wait(10) == 0
    with pytest.warns(UserWarning, match="--unchanged Periodic"):
        assert group_sizes("data") == [1, 1, 1]
    assert "--unchanged Periodic" in Path("report/index.html").read_text("utf-8")
    assert group_sizes("data", unchanged=["Periodic"]) == [1, 2]
    assert group_sizes("data", merge=True) == [3]
    with pytest.raises(snapback.SnapbackError, match="did you mean `Periodic`"):
        group_sizes("data", unchanged=["Periodik"])


def test_runs_that_differ_in_what_no_version_shows_are_apart_by_default():
    class Obedient:
        def act(self, observation):
            return snapback.action(move=int(Path("go").is_dir()))

    write_plan(players=1, duration_s=1)
    snapback.simulate("plan.toml", out="still", sessions=2, agent=Obedient)
    Path("go").mkdir()
    snapback.simulate("plan.toml", out="moving", sessions=3, agent=Obedient, seed=2)
    still, moving = (snapback.load(folder)["rounds"] for folder in ("still", "moving"))
    assert set(still.agent_version) == set(moving.agent_version)
    assert still.distance_px.max() == 0 < moving.distance_px.min()
    assert group_sizes("moving") == [3]
    with pytest.warns(UserWarning, match="Obedient"):
        assert group_sizes("still", "moving") == [2, 3]
    assert group_sizes("still", "moving", unchanged=["Obedient"]) == [5]


def test_runs_with_one_seed_stay_apart_in_one_folder_and_their_games_never_count_twice():
    write_plan(players=1, duration_s=1)
    snapback.simulate("plan.toml", out="data", sessions=2, agent=Hopper)
    snapback.simulate("plan.toml", out="again", sessions=3, agent=Hopper)
    shutil.copytree("again", "data", dirs_exist_ok=True)
    with pytest.warns(UserWarning, match="agent_run|one seed"):
        assert sorted(snapback.load("data", "again")["participants"].agent_run.value_counts()) == [2, 3]
    subprocess.run([sys.executable, "-m", "snapback", "export", "data", "--to", "tables"], check=True)
    with pytest.warns(UserWarning, match="agent_run|one seed") as warned:
        snapback.load("tables")
    assert len(warned) == 2
    with pytest.warns(UserWarning, match="same seed"):
        assert group_sizes("data") == [2, 3]
    with pytest.warns(UserWarning, match="same seed"):
        assert group_sizes("data", unchanged=["Hopper"]) == [2, 3]
    with pytest.raises(snapback.SnapbackError, match="2 runs"):
        snapback.simulate("plan.toml", out="data", sessions=4, agent=Hopper, resume=True)


def test_calls_that_overlap_in_a_folder_are_runs_of_their_own():
    both_have_begun = threading.Barrier(2, timeout=60)

    class Patient(Hopper):
        def reset(self, seed):
            super().reset(seed)
            both_have_begun.wait()

    write_plan(players=1, duration_s=1)
    simulate = partial(snapback.simulate, "plan.toml", out="data", sessions=1, agent=Patient)
    with ThreadPoolExecutor() as pool:
        for call in [pool.submit(simulate) for _ in range(2)]:
            call.result()
    with pytest.warns(UserWarning, match="2 runs|one seed"):
        assert len(snapback.load("data")["sessions"]) == 2


def test_an_agent_with_a_long_name_comes_back_for_its_visits():
    write_plan(players=1, duration_s=1)
    Path("plan.toml").write_text("visits = 2\n" + Path("plan.toml").read_text())
    snapback.simulate("plan.toml", out="data", sessions=2, agent=Hopper, name="AnAgentWithALongName")
    people = snapback.load("data")["participants"].person
    assert (len(people), people.nunique()) == (2, 1)


def test_live_a_slow_agent_shows_in_the_record_and_a_failure_loses_no_stored_round(serve):
    class Slow(Hopper):
        rounds = 0

        def reset(self, seed):
            super().reset(seed)
            self.rounds += 1

        def act(self, observation):
            time.sleep(0.05)
            return super().act(observation) if self.rounds < 2 else {}["gone"]

    write_plan(players=1, duration_s=2)
    server, address = serve("plan.toml", "--out", "data", "--code", "TEST")
    with pytest.raises(snapback.SnapbackError, match="code"):
        snapback.join(address, code="WRONG", agent=Slow)
    with pytest.raises(KeyError, match="gone"):
        snapback.join(address, code="TEST", agent=Slow)
    first = snapback.load("data")["rounds"].iloc[0]
    assert (first.outcome, first.agent, first.player_kind) == ("time_up", "Slow", "bot")
    assert first.frame_ms_p50 >= 50
    assert server.poll() is None


@pytest.mark.parametrize("participant", [None, "agent1"])
def test_an_agent_gets_its_seat_back_only_by_its_id_and_if_it_is_said_to_be_unchanged(serve, participant):
    class Fragile(Hopper):
        def reset(self, seed):
            self.frame = 1 // Path("mended").is_dir()

    write_plan(players=1, duration_s=1)
    server, address = serve("plan.toml", "--out", "data", "--code", "TEST")
    join = partial(snapback.join, address, code="TEST", name="Fragile", agent=Fragile)
    with pytest.raises(ZeroDivisionError):
        join(participant=participant)
    Path("mended").mkdir()
    with pytest.warns(UserWarning, match="unfinished"):
        (own_id,) = snapback.load("data")["participants"].participant
    with pytest.raises(TypeError, match="participant"):
        join(resume=True)
    for options, cause in [
        ({}, "give resume=True"),
        ({"participant": own_id}, "give resume=True"),
        ({"participant": own_id, "resume": True, "agent": Hopper}, "another name or version"),
        ({"participant": "other", "resume": True}, "nothing to resume"),
    ]:
        with pytest.raises(snapback.SnapbackError, match=cause):
            join(**options)
    join(participant=own_id, resume=True)
    assert server.wait(10) == 0
    assert snapback.load("data")["rounds"].analysed.sum() == 2


def test_two_agents_of_one_name_in_a_live_session_are_two_runs(serve):
    write_plan(players=2, duration_s=1)
    server, address = serve("plan.toml", "--out", "data", "--code", "TEST")
    with ThreadPoolExecutor() as pool:
        for call in [pool.submit(snapback.join, address, code="TEST", agent=Hopper) for _ in range(2)]:
            call.result()
    assert server.wait(10) == 0
    with pytest.warns(UserWarning, match="Hopper"):
        assert group_sizes("data") == [1, 1]
    assert pd.read_csv("report/tables/groups.csv").who.nunique() == 2
    assert group_sizes("data", unchanged=["Hopper"]) == [1]
    assert "did not change between its runs" in Path("report/index.html").read_text("utf-8")
