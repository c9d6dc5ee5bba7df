"""Runs pytest inside pvpython. Exits with 77, which CTest reads as skipped, if nothing passed."""

import sys

import pytest


class Counter:
    passed = 0

    def pytest_runtest_logreport(self, report):
        self.passed += report.when == "call" and report.passed


counter = Counter()
# Capturing would hide the ERR| lines that CTest looks for.
options = ["-q", "-rs", "--capture=no", "--tb=short", "-p", "no:cacheprovider"]
status = int(pytest.main([*options, *sys.argv[1:]], plugins=[counter]))
failed = status not in (pytest.ExitCode.OK, pytest.ExitCode.NO_TESTS_COLLECTED)
sys.exit(status if failed else 0 if counter.passed else 77)
