"""laneview whatif: gains, their ranges, and the simulated run as a trace."""

import json

from support import DATA, Case, by_name

MS = 10**6
BARRIERS = DATA / "causes/01-barrier-imbalance/before.json"


class Whatif(Case):
    def test_a_thread_may_end_in_a_join(self):
        path = self.threads([("pthread_join", 0, 80), ("end", 80, 81)], [("pthread_join", 0, 80)], [("slow", 0, 80)])
        self.assertEqual(self.gain(path, "--faster", "slow=2"), 40 * MS)

    def test_a_pools_chunks_go_to_whoever_is_free(self):
        rows = [("f", thread, i * 10 * MS, (i + 1) * 10 * MS) for thread in range(2) for i in range(30)] + [("f", -1, 0, 300 * MS)]
        self.assertEqual(self.gain(self.dump(2, rows), "--faster", "f=2", "--on", "thread 0"), 100 * MS)

    def test_whatif_says_what_it_did_not_find_and_what_it_assumes(self):
        self.warns("no kind matches", self.json("whatif", BARRIERS, "--faster", "absent=2"))
        self.warns("only waits", self.json("whatif", BARRIERS, "--faster", "barrier_wait=2"))
        self.warns("no lane matches", self.json("whatif", BARRIERS, "--faster", "stencil=2", "--on", "absent"))
        self.refused("--faster", "whatif", BARRIERS, status=2)
        self.refused("factor", "whatif", BARRIERS, "--faster", "a=0", status=2)
        self.assertIn("A join is taken", " ".join(self.json("whatif", BARRIERS, "--faster", "stencil=2")["assumptions"]))

    def test_nested_calls_get_faster_but_not_their_waits(self):
        path = self.threads([("outer", 0, 100), ("inner", 0, 40), ("pthread_cond_timedwait", 40, 100 - 20)])
        self.assertEqual([self.gain(path, "--faster", f"outer={factor}") for factor in (2, 0.5)], [30 * MS, -60 * MS])

    def test_a_fix_gains_what_explain_says_and_its_run_is_a_trace(self):
        self.needs_otf2()
        for file in self.each(DATA, "causes/*/truth.json"):
            path = file.parent / json.loads(file.read_text())["before"]
            for cause in [cause for cause in self.json("explain", path)["causes"] if cause["type"] != "startup"][:1]:
                with self.subTest(file.parent.name):
                    result = self.json("whatif", path, "--fix", 1, "-o", "fixed.lanes")
                    for field in "gain_ns", "gain_low_ns", "gain_high_ns":
                        self.assertEqual(result[field], cause[field])
                    self.assertEqual(self.json("stats", "fixed.lanes")["extent_ns"], result["predicted_ns"])

    def test_the_fixed_run_has_the_same_work_and_says_that_it_is_simulated(self):
        self.call("whatif", BARRIERS, "--fix", 1, "-o", "fixed.lanes")
        before, after = (by_name(self.json("stats", path)["kinds"])["apply_stencil"] for path in (BARRIERS, "fixed.lanes"))
        self.assertAlmostEqual(after["total_ns"] / before["total_ns"], 1, 3)
        self.assertNotIn("apply_stencil", [cause["kind"] for cause in self.json("explain", "fixed.lanes")["causes"]])
        for command in ["stats"], ["explain"], ["compare", BARRIERS]:
            self.assertIn("SIMULATED", self.call(*command, "fixed.lanes").stdout)
        self.call("export", "fixed.lanes", "-o", "fixed.json")
        self.assertIn("SIMULATED", str(self.json("stats", "fixed.json")))

    def test_where_all_work_is_evened_out_no_kind_grows(self):
        path = self.threads(*[[(f"k{i}", i * each, (i + 1) * each) for i in range(80)] + [("pthread_barrier_wait", 80 * each, 241)] for each in (3, 1)])
        self.assertAlmostEqual(self.json("whatif", path, "--fix", 1, "-o", "fixed.lanes")["gain_ns"] / MS, 80, 2)
        before, after = ({kind["name"]: kind["total_ns"] for kind in self.json("stats", run)["kinds"] if "wait" not in kind["name"]} for run in (path, "fixed.lanes"))
        self.assertAlmostEqual(sum(after.values()) / MS, 320, 2)
        self.assertGreater(after.pop("(work taken over)"), 0)
        self.assertEqual([name for name in after if after[name] > before[name]], [])

    def test_threads_share_the_cores(self):
        path = self.threads([("a", 0, 90)], [("a", 0, 30)], [("a", 0, 30)])
        self.assertEqual([self.json("whatif", path, "--cores", n)["predicted_ns"] / MS for n in (1, 2, 3, 64)], [150, 105, 90, 90])

    def test_a_sleep_needs_no_core(self):
        path = self.threads(*[[("f", 0, 101), ("usleep", 0.5, 100.5)]] * 4)
        self.assertEqual(self.json("whatif", path, "--cores", 1)["predicted_ns"], 104 * MS)

    def test_a_run_lasts_as_long_as_its_smallest_thread(self):
        path = self.threads([("big", 0, 1000)], [("small", 0, 9)])
        self.assertEqual([self.json("whatif", path, "--faster", rule)["predicted_ns"] / MS for rule in ("big=1000", "small=0.001")], [9, 9000])

    def test_waking_a_sleeper_leaves_its_other_waits(self):
        path = self.threads([("f", 0, 101), ("usleep", 0, 20), ("pthread_cond_wait", 20, 100)], [("g", 0, 5)])
        self.assertEqual([cause["gain_ns"] for cause in self.json("explain", path)["causes"] if cause["type"] == "sleep"], [15 * MS])

    def test_bad_requests_write_nothing(self):
        self.refused("explain finds", "whatif", BARRIERS, "--fix", 9, "-o", "fixed.lanes", status=2)
        for option in "--fix", "--cores":
            self.refused(option, "whatif", BARRIERS, option, 0, status=2)
        self.assertEqual(list(self.tmp.iterdir()), [])
        self.call("pack", BARRIERS, "-o", "run.lanes")
        self.refused("input", "whatif", "run.lanes", "--fix", 1, "-o", "run.lanes")

    def test_a_guess_gives_a_range_and_names_the_missing_fact(self):
        path = self.threads([("left", 0, 80)], [("right", 0, 79)], [("after", 80, 100)])
        result = self.json("whatif", path, "--faster", "left=2")
        self.assertEqual([result[field] / MS for field in ("gain_low_ns", "gain_high_ns")], [1, 21])
        self.assertRegex(" ".join(self.call("whatif", path, "--faster", "left=2").stdout.split()), "may gain.*who waited for whom.*laneview record")
