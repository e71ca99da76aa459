"""compare --fail-above passes only what it could measure."""

import json

from support import DATA, POOL, Case

GATE = "--fail-above", "5%"
DEFAULTS = DATA / "faults/defaults"


class Gate(Case):
    def run_of(self, name, solve_us=1000, kinds=("solve", "io"), kept=1.0, cut_at=None):
        events = [dict(ph="X", name=kind, pid=1, tid=tid, ts=step * solve_us, dur=solve_us) for step in range(30) for tid, kind in enumerate(kinds)]
        text = "[" + ",\n".join(map(json.dumps, events)) + "]"
        text = text[: int(len(text) * kept)]
        return self.write(name, text[: text.rindex(cut_at) + 1] if cut_at else text)

    def folder(self, name, count, solve_us=1000, odd=0, **oddity):
        for run in range(count):
            self.run_of(f"{name}/{run}.json", solve_us + 3 * run, **(oddity if run < odd else {}))
        return name

    def test_a_run_that_crashed_neither_passes_nor_is_faster(self):
        base, crashed = DEFAULTS / "gate-base.json", DEFAULTS / "gate-crashed.json"
        self.call("pack", crashed, "-o", "crashed.lanes")
        for pair in (base, crashed), (crashed, base), (base, "crashed.lanes"), (crashed, crashed):
            result = self.json("compare", *pair, *GATE, status=1)
            self.assertEqual((result["verdict"], result["gate"]["passed"]), ("unknown", False))
            self.refused("is incomplete", "compare", *pair, *GATE)
            text = self.call("compare", *pair).stdout
            self.assertRegex(text.splitlines()[0], "crashed.* incomplete")
            self.assertNotRegex(text, "faster|Passed")

    def test_a_cut_in_any_format_and_place_fails(self):
        for whole in POOL, DATA / "ghc/overlap.eventlog", DATA / "diderot/heron-2w.evtlog", self.run_of("whole.json"):
            content = whole.read_bytes()
            for size in len(content) // 2, len(content) * 3 // 4, len(content) - 2:
                self.refused("is incomplete", "compare", whole, self.write("cut", content[:size]), *GATE)

    def test_an_open_end_is_a_cut_unless_the_recorder_always_leaves_one(self):
        open_ended = self.run_of("open.json", kept=0.5, cut_at="\n")
        self.call("pack", open_ended, "-o", "open.lanes")
        for new in open_ended, "open.lanes":
            self.refused("is incomplete", "compare", self.run_of("whole.json"), new, *GATE)
            self.assertTrue(self.json("compare", open_ended, new, *GATE)["gate"]["passed"])

    def test_a_chosen_kind_that_is_gone_is_no_gain(self):
        old, new = self.run_of("old.json"), self.run_of("new.json", 1500, ("solve_v2", "io"))
        self.refused("chooses nothing in new.json", "compare", old, new, *GATE, "--kinds", "^solve$")
        self.refused("chooses nothing in new.json", "compare", new, old, *GATE, "--kinds", "^solve$")
        self.refused("solve, which --kinds chooses in old.json, is missing", "compare", old, new, *GATE, "--kinds", "^(solve|io)$")
        self.warns("is missing from new.json", self.json("compare", old, new, "--kinds", "^(solve|io)$"))
        self.call("compare", old, new, *GATE, "--kinds", "^solve(_v2)?$", status=3)
        self.warns("is missing", self.json("compare", old, self.run_of("same.json", 1000, ("solve_v2", "io")), *GATE, "--kinds", "solve"))

    def test_some_renamed_runs_fail(self):
        sides = self.folder("old", 5), self.folder("new", 5, odd=2, kinds=("solve_v2", "io"))
        self.refused("chooses nothing in new/0.json", "compare", *sides, "--runs", *GATE, "--kinds", "^solve$")
        self.refused("is missing from some runs of new", "compare", *sides, "--runs", *GATE, "--kinds", "^(solve|io)$")

    def test_cut_runs_are_left_out(self):
        result = self.json("compare", self.folder("old", 9), self.folder("new", 9, 1450, odd=2, kept=0.3), "--runs", *GATE, status=3)
        self.assertEqual([run["repeats"] for run in result["runs"]], [9, 7])
        self.warns("a run is left out: new/1.json is incomplete", result)
        self.refused("every run of cut is incomplete", "compare", "old", self.folder("cut", 3, odd=3, kept=0.3), "--runs", *GATE)

    def test_few_runs_never_pass_what_one_would_fail(self):
        for name, times in ("old", (1000, 1200)), ("new", (2000, 2400)):
            for time in times:
                self.run_of(f"{name}/{time}.json", time)
        self.assertEqual(self.json("compare", "old", "new", "--runs", *GATE, status=3)["verdict"], "slower")
        self.assertEqual(self.json("compare", "old", "old", "--runs", *GATE)["verdict"], "same")
