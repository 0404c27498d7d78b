"""The benchmarks run, and the page has a place for each. No figure is judged here."""

import re
import subprocess
import sys

import pytest

from benchmarks.__main__ import GROUPS
from benchmarks.page import PAGE, Table, at_least, at_most, block, growth, publish


def test_the_page_holds_each_benchmark_once_with_its_figures():
    places = re.findall(r"<!-- (\w+) -->(.*?)<!-- /\1 -->", PAGE.read_text(), re.DOTALL)
    assert sorted(name for name, _ in places) == sorted(GROUPS)
    assert all("|---|" in content for _, content in places)


def test_a_miss_is_shown_as_a_miss():
    assert [
        goal.endswith("**missed**") for goal in (at_least(0.75999, 0.76), at_most(2, 2), growth(1, 13))
    ] == [True, False, True]
    assert "missed" in at_most(float("nan"), 1)


def test_publishing_replaces_only_its_own_place(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(f"before\n{block('a', [])}\nbetween\n{block('ab', [])}\n")
    new = block("a", [Table(["x", "y"], [[r"\1"]])])
    publish("a", new, {}, page)
    assert page.read_text() == f"before\n{new}\nbetween\n{block('ab', [])}\n"
    assert r"| \1 |  |" in new


@pytest.mark.parametrize("name", ["optimisers", "swarm"])
def test_a_quick_run_prints_its_tables(name):
    command = [sys.executable, "-m", "benchmarks", name, "--quick", "--jobs", "1"]
    printed = subprocess.check_output(command, cwd=PAGE.parents[1], text=True)
    assert printed.startswith(f"<!-- {name} -->") and "|---|" in printed
