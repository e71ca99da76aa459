"""laneview compare, and two runs in one picture."""

import csv
import json
import random
import re

from support import DATA, POOL, RANKS, SHARED, Case, by_name

MS = 1_000_000
BARRIER = DATA / "causes/01-barrier-imbalance/before.json"


class Runs(Case):
    def run_of(self, name, solve_us, io_us=1000, threads=2, first_tid=1, more=()):
        """Ten steps in which each thread solves, all meet, and the first writes."""
        events, now = list(more), 0
        for _ in range(10):
            for thread in range(threads):
                own = solve_us if thread == 0 else solve_us // 2
                for kind, start, end in (("solve", 0, own), ("pthread_barrier_wait", own, solve_us + 1)):
                    events.append(dict(ph="X", name=kind, pid=1, tid=first_tid + thread, ts=now + start, dur=end - start))
            events.append(dict(ph="X", name="write", pid=1, tid=first_tid, ts=now + solve_us + 1, dur=io_us))
            now += solve_us + 1 + io_us
        return self.write(name, json.dumps(events))

    def repeats(self, name, seed, count, slowdown=1.0):
        noise = random.Random(seed)
        for run in range(count):
            factor = slowdown * noise.lognormvariate(0, 0.03)
            self.write(f"{name}/{run}.json", json.dumps([dict(ph="X", name="solve", pid=1, tid=1, ts=0, dur=round(1e5 * factor))]))
        return self.tmp / name


class Pairs(Runs):
    def check_pair(self, folder):
        truth = json.loads((folder / "truth.json").read_text())
        (before,), (after,) = folder.glob("before*"), folder.glob("after*")
        for old, new, verdict in ((before, after, "faster"), (after, before, "slower")):
            with self.subTest(folder.name, verdict=verdict):
                result = self.json("compare", old, new)
                self.assertEqual(sum(kind["path_change_ns"] for kind in result["kinds"]), result["change_ns"])
                self.assertEqual(result["change_ns"], result["runs"][1]["elapsed_ns"] - result["runs"][0]["elapsed_ns"])
                self.assertEqual(result["verdict"], verdict if truth["cause_kind"] else "same")
                if truth["cause_kind"]:
                    self.assertEqual(result["kinds"][0]["name"], truth["cause_kind"])
                    self.assertIn(f"mostly because of {truth['cause_kind']}:", result["summary"])

    def test_the_changed_function_comes_first_in_real_recordings(self):
        self.needs_otf2()
        if not SHARED.is_dir():
            self.skipTest("the shared samples are absent")
        for folder in self.each(SHARED / "causes", "[0-9]*"):
            self.check_pair(folder)

    def test_a_wait_that_grew_with_the_work_is_not_blamed_and_lanes_pair_by_position(self):
        result = self.json("compare", self.run_of("a.json", 4000), self.run_of("b.json", 6000, first_tid=70))
        kinds = by_name(result["kinds"])
        self.assertEqual((result["verdict"], result["change_ns"]), ("slower", 20 * MS))
        self.assertEqual([(k["name"], k["path_change_ns"]) for k in result["kinds"] if k["path_change_ns"]], [("solve", 20 * MS)])
        self.assertEqual((kinds["solve"]["old_ns"], kinds["solve"]["new_ns"]), (60 * MS, 90 * MS))
        self.assertGreater(kinds["pthread_barrier_wait"]["new_ns"], kinds["pthread_barrier_wait"]["old_ns"])
        self.assertEqual([(lane["old_busy_ns"], lane["new_busy_ns"]) for lane in result["lanes"]], [(50 * MS, 70 * MS), (20 * MS, 30 * MS)])

    def test_a_run_against_itself_has_no_change(self):
        for path in (BARRIER, POOL, RANKS, DATA / "tau/rotate8.ppk"):
            result = self.json("compare", path, path, "--fail-above", "0%")
            self.assertEqual((result["verdict"], result["change_ns"], result["added"], result["removed"]), ("same", 0, [], []))
            self.assertEqual({(k["path_change_ns"], k["new_ns"] - k["old_ns"]) for k in result["kinds"]}, {(0, 0)})

    def test_formats_may_differ(self):
        self.call("export", POOL, "-o", "pool.json")
        result = self.json("compare", POOL, "pool.json")
        self.assertEqual((result["verdict"], result["change_ns"], result["added"]), ("same", 0, []))

    def test_kinds_that_came_or_went_are_named(self):
        extra = dict(ph="X", name="checkpoint", pid=1, tid=1, ts=50010, dur=9000)
        old, new = self.run_of("a.json", 4000), self.run_of("b.json", 4000, more=[extra])
        self.assertEqual(self.json("compare", old, new)["added"], ["checkpoint"])
        self.assertIn("checkpoint: 9.000 ms less on the critical path (it is gone)", self.json("compare", new, old)["summary"])

    def test_two_steps_of_a_run(self):
        result = self.json("compare", RANKS, "--step", "5,8")
        self.assertEqual([run["name"] for run in result["runs"]], ["step 5", "step 8"])
        self.assertEqual([run["elapsed_ns"] for run in result["runs"]], [self.json("stats", RANKS, "--step", n)["extent_ns"] for n in (5, 8)])

    def test_a_side_that_cannot_be_used_is_named(self):
        self.refused("NEW: cannot open gone.json", "compare", BARRIER, "gone.json")
        self.refused("OLD: empty", "compare", self.write("empty", "").name, BARRIER)
        self.refused("rotate8.ppk is a profile", "compare", BARRIER, DATA / "tau/rotate8.ppk")
        self.refused("name two runs", "compare", BARRIER, status=2)
        self.refused("never writes over its input", "compare", BARRIER, self.run_of("b.json", 10), "-o", "b.json")


class Gate(Runs):
    def test_status_3_past_the_limit(self):
        old, new = self.run_of("a.json", 4000), self.run_of("b.json", 4400)
        self.assertTrue(self.json("compare", old, new, "--fail-above", "5%", status=3)["gate"]["exceeded"])
        self.call("compare", old, new, "--fail-above", "9%")
        self.call("compare", new, old, "--fail-above", "5%")

    def test_kinds_narrow_it(self):
        old, new = self.run_of("a.json", 4000), self.run_of("b.json", 3000, io_us=1200)
        self.call("compare", old, new, "--fail-above", "5", "--kinds", "^write$", status=3)
        self.call("compare", old, new, "--fail-above", "5", "--kinds", "^solve$")
        self.refused("no kind of either run matches", "compare", old, new, "--fail-above", "5", "--kinds", "typo")

    def test_noise_passes_and_a_tenth_more_is_caught(self):
        false_alarms = 0
        for trial in range(20):
            old = self.repeats("old", trial, 9)
            same = self.json("compare", old, self.repeats("new", 100 + trial, 9), "--runs", "--fail-above", "5%")
            slow = self.json("compare", old, self.repeats("new", 100 + trial, 9, 1.1), "--runs", "--fail-above", "5%", status=3)
            false_alarms += same["verdict"] != "same"
            self.assertTrue(0 < slow["change_low_ns"] <= slow["change_ns"] <= slow["change_high_ns"])
            self.assertEqual(sum(kind["path_change_ns"] for kind in slow["kinds"]), slow["change_ns"])
        self.assertLessEqual(false_alarms, 2)

    def test_a_bad_repeat_is_left_out_with_a_warning(self):
        old, new = self.repeats("old", 1, 4), self.repeats("new", 2, 4)
        self.write("new/notes.txt", "slow disk today")
        result = self.json("compare", old, new, "--runs")
        self.warns("a run is left out", result)
        self.assertEqual([run["repeats"] for run in result["runs"]], [4, 4])


class Scaling(Runs):
    def study(self, name, threads, work_us):
        rows = [("setup", 0, 0, 1000 * 1000)] + [("work", t, MS, MS + 1000 * work_us) for t in range(threads)]
        return self.dump(threads, rows, name)

    def test_strong_scaling_names_what_does_not_shrink(self):
        runs = [self.study(f"{n}.dat", n, 8000 // n) for n in (1, 2, 8)]
        result = self.json("compare", *runs)
        self.assertEqual([(r["capacity"], round(r["speed_up"], 3), r["ideal_speed_up"]) for r in result["runs"]], [(1, 1, 1), (2, 1.8, 2), (8, 4.5, 8)])
        self.assertIn("Strong scaling", self.call("compare", *runs).stdout)
        self.call("compare", *runs, "-o", "chart.svg")
        self.assertIn("Speed-up", (self.tmp / "chart.svg").read_text())

    def test_weak_scaling_is_an_option(self):
        result = self.json("compare", *(self.study(f"{n}.dat", n, 8000) for n in (1, 2, 8)), "--scaling", "weak")
        self.assertEqual((result["scaling"], [run["scaling_efficiency"] for run in result["runs"]]), ("weak", [1, 1, 1]))

    def test_gromacs(self):
        if not SHARED.is_dir():
            self.skipTest("the shared samples are absent")
        paths = [SHARED / f"public/tau/gromacs-{n}.ppk" for n in (4, 32, 256)]
        result = self.json("compare", *paths)
        self.assertEqual([run["load_balance"] for run in result["runs"]], [self.json("balance", p)["load_balance"] for p in paths])
        self.assertEqual(result["worst_scaling"][0]["name"], "MPI_Sendrecv()")
        self.assertIn("the largest is do_nonbonded:", result["summary"])


class Forms(Runs):
    def test_names_stay_text(self):
        name = "<b>@all</b> | [x](y) `z`"
        old, new = (self.write(f"{n}.json", json.dumps([dict(ph="X", name=name, pid=1, tid=1, ts=0, dur=n)])) for n in (100, 200))
        for form in ("md", "html", "csv"):
            self.call("compare", old, new, "-o", f"out.{form}")
        markdown, page = (self.tmp / "out.md").read_text(), (self.tmp / "out.html").read_text()
        self.assertFalse(re.search(r"(?<!\\)(<b>|\[x|`z)|@all", markdown), markdown)
        self.assertEqual(len({len(re.findall(r"(?<!\\)\|", line)) for line in markdown.split("\n\n")[2].splitlines()}), 1)
        self.assertNotIn("<b>@", page)
        self.assertGreaterEqual(page.count("<svg"), 2)
        self.assertEqual(next(csv.DictReader((self.tmp / "out.csv").read_text().splitlines()))["name"], name)

    def test_render_draws_both_on_one_scale(self):
        old, new = (self.dump(1, [("scheduler_enqueue", 0, 0, n * MS)], f"{n}.dat") for n in (100, 50))
        self.call("render", new, "--against", old, "--size", "1200x600", "-o", "both.png")
        rows, yellow = self.pixels(self.tmp / "both.png")[1], bytes.fromhex("e6d26a")
        upper, lower = (max(row.count(yellow) for row in half) for half in (rows[:300], rows[300:]))
        self.assertAlmostEqual(upper / lower, 2, delta=0.02)
