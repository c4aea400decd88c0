"""An agent's version changes with what it would do, and not from one process to the next."""

import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import snapback
from snapback.agents import Entered

FILES = {
    "main.py": """
import argparse, functools, logging, random, threading
import numpy as np
import pandas as pd
import helpers, late
from snapback.agents import Entered

REACH = 80
MOVES = {"left", "right", "jump"}
LOG = logging.getLogger("agent")

OPTIONS = argparse.Namespace(speed=12)
TABLE = pd.DataFrame({"move": [13]})

@functools.cache
def depth():
    return open("cached" + str(1) + ".txt").read()

depth()

def unused():
    return 11

def is_near(x, slack=2):
    return abs(x) < REACH + slack

class Base:
    period = 40

    @property
    def patience(self):
        return 7

class Agent(Base):
    def __init__(self):
        self.weights = np.loadtxt("weights" + str(1) + ".txt")
        self.chance = (random.Random(), np.random.default_rng())
        self.lock = threading.Lock()
        self.choose = np.argmax

    def act(self, observation):
        import late
        LOG.info(MOVES, OPTIONS, TABLE, depth())
        table = open("table.txt").read()
        return [is_near(x) for x in observation if x > 3], helpers.aim(table)

print(Entered(Agent, None).version, "on port 7360")
""",
    "helpers.py": "LEAD = 5\n\ndef aim(table):\n    return LEAD\n",
    "late.py": "DEPTH = 14",
    "weights1.txt": "0.25 0.5",
    "cached1.txt": "early",
    "table.txt": "first",
}


def version(old="", new=""):
    assert not old or sum(text.count(old) for text in FILES.values()) == 1
    for name, text in FILES.items():
        Path(name).write_text(text.replace(old, new))
    return subprocess.check_output([sys.executable, "-B", "main.py"]).split()[0]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("x > 3", "x < 3"),
        ("REACH = 80", "REACH = 90"),
        ("slack=2", "slack=3"),
        ("period = 40", "period = 41"),
        ("return 7", "return 8"),
        ("LEAD = 5", "LEAD = 6"),
        ("speed=12", "speed=2"),
        ("[13]", "[3]"),
        ("DEPTH = 14", "DEPTH = 4"),
        ("argmax", "argmin"),
        ("0.25", "0.26"),
        ("early", "later"),
        ("first", "second"),
    ],
)
def test_a_change_of_code_or_data_is_another_version(old, new):
    assert version(old, new) != version()


@pytest.mark.parametrize(
    ("old", "new"),
    [("7360", "7361"), ("class Base:", "# A note.\n\nclass Base:"), ("return 11", "return 12")],
)
def test_a_change_that_the_agent_cannot_reach_is_none(old, new):
    assert version(old, new) == version()


@pytest.mark.parametrize("line", ["open(f'{seed >= 0}.txt').close()", "import unloaded"])
def test_a_file_that_is_first_read_during_play_is_refused_and_no_script_is_run_before(line, monkeypatch):
    Path("True.txt").write_text("1")
    Path("unloaded.py").write_text("open('ran', 'w').close()")
    Path("reader.py").write_text(f"class Reader:\n    def reset(self, seed): {line}")
    monkeypatch.syspath_prepend(".")
    reader = runpy.run_path("reader.py")["Reader"]
    Entered(reader, None)
    assert not Path("ran").exists()
    with pytest.raises(snapback.SnapbackError, match=r"read .*(True.txt|unloaded.py) only after"):
        snapback.simulate("demo", out="data", sessions=1, agent=reader)
    assert not list(Path("data").glob("*.sqlite"))


def test_an_agent_may_write_files_but_its_checkpoint_may_not_change_within_a_run():
    class Loader:
        def __init__(self):
            self.move = int(Path("best.txt").read_text())

        def act(self, observation):
            np.savez("seen", hero=observation["hero"])
            return snapback.action(move=self.move)

    Path("best.txt").write_text("1")
    make = Entered(Loader, None).make
    for _ in range(2):
        assert make().act({"hero": [0]})[0] == 2
    Path("best.txt").write_text("-1")
    with pytest.raises(snapback.SnapbackError, match=r"best.txt, which has changed"):
        make()
