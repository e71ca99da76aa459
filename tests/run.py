#!/usr/bin/env python3
"""Runs the cmocka programs and the tests of the command line and the window, and adds up their results.

    run.py BUILD [WORD...]      with words, only the tests whose names hold one

Tests of the command line run twice: with the program as users build it, and with its build under ASan and UBSan.
Those that repeat another on the large samples, and whose names end in `_shared`, run with the first alone.
"""

import os
import re
import subprocess
import sys
import unittest
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

TESTS = Path(__file__).resolve().parent
Outcome = tuple[Counter[str], str]


def run_program(command: list[str]) -> Outcome:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", cwd=TESTS.parent)
    passed = len(re.findall(r"^\[       OK \]", result.stdout, re.M))
    if result.returncode == 0:
        return Counter(passed=passed), ""
    started = len(re.findall(r"^\[ RUN      \]", result.stdout, re.M))
    return Counter(passed=passed, failed=max(started - passed, 1)), result.stdout[-1500:] + result.stderr[-5000:]


def run_case(name: str, program: Path) -> Outcome:
    os.environ["LANEVIEW_PROGRAM"] = str(program)
    result = unittest.TestResult()
    unittest.defaultTestLoader.loadTestsFromName(name).run(result)
    problems = [f"{case} with {program}\n{text}" for case, text in result.errors + result.failures]
    if problems:
        return Counter(failed=1), "\n".join(problems[:3])
    if result.skipped:
        return Counter(skipped=1), f"skipped {name}: {result.skipped[0][1]}"
    return Counter(passed=1), ""


def case_names(suite: unittest.TestSuite) -> Iterator[str]:
    for member in suite:
        yield from case_names(member) if isinstance(member, unittest.TestSuite) else [member.id()]


def main() -> int:
    build, words = Path(sys.argv[1]).resolve(), sys.argv[2:] or [""]
    os.environ["LANEVIEW_BUILD"] = str(build)
    # ThreadSanitizer of older compilers cannot cope with the address randomisation of newer kernels.
    fixed = ["setarch", "-R"] if subprocess.run(["setarch", "-R", "true"], capture_output=True).returncode == 0 else []
    programs = [[*fixed, str(build / "asan/unit")], [*fixed, str(build / "tsan/unit"), "--suite", "threads_tests"]]
    plain, sanitised = build / "laneview", build / "asan/laneview"
    names = case_names(unittest.defaultTestLoader.discover(str(TESTS), "*_test.py"))
    total: Counter[str] = Counter()
    with ProcessPoolExecutor(min(os.cpu_count() or 1, 4)) as pool:
        jobs = [pool.submit(run_program, [*command, *words]) for command in programs]
        for name in (name for name in names if any(word in name for word in words)):
            twice = name.startswith("cli.") and not name.endswith("_shared")
            jobs += [pool.submit(run_case, name, p) for p in ([plain, sanitised] if twice else [plain])]
        for job in jobs:
            counts, text = job.result()
            total += counts
            if text:
                print(text, flush=True)
    if total["skipped"]:
        print(f"{total['skipped']} skipped")
    print(f"{total['passed']} passed, {total['failed']} failed")
    return 1 if total["failed"] or not total["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
