"""The examples of the manual's page on Python, one after another."""

import re
from pathlib import Path

PAGE = Path(__file__).parents[2] / "docs/python.md"


def test_the_examples_run_as_they_are_written(serve):
    text = PAGE.read_text("utf-8")
    command = re.search(r"^snapback serve (.*)$", text, re.MULTILINE)[1]
    server, address = serve(*command.split(), "--set", "duration_s=1", "--set", "countdown_s=0")
    names = {}
    for code in re.findall(r"```python\n(.*?)```", text, re.DOTALL):
        exec(code.replace("127.0.0.1:7360", address), names)
    assert server.wait(90) == 0
    assert "Gunner" in names["page"].read_text("utf-8")
