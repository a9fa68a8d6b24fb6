"""Run the continuity scenarios, and print the score in each category."""

import sys
from collections import defaultdict
from pathlib import Path

import pytest


class Score:
    def __init__(self):
        self.scenarios = defaultdict(dict)

    def pytest_runtest_logreport(self, report):
        category = Path(report.fspath).stem.removeprefix("test_").replace("_", " ")
        results = self.scenarios[category]
        results[report.nodeid] = results.get(report.nodeid, True) and report.passed


def main():
    score = Score()
    suite = Path(__file__).parents[1] / "continuity"
    status = pytest.main([str(suite), "-q", "--tb=line"], plugins=[score])
    print(f"\n{'Category':<24}Passed")
    for category, results in score.scenarios.items():
        print(f"{category:<24}{sum(results.values())} of {len(results)}")
    return status


if __name__ == "__main__":
    sys.exit(main())
