"""Classes, teams, capacity and unrecorded time, and the figures that rest on them."""

import gzip
import json
import subprocess

from support import DATA, POOL, RANKS, SHARED, Case, by_name

CHROME = DATA / "faults/chrome"
BARRIERS = DATA / "causes/01-barrier-imbalance/before.json"
ROUNDS = DATA / "causes/03-serial-phase/before.json"


class Classes(Case):
    def test_each_class_says_where_it_came_from(self):
        spans = [dict(ph="X", name=name, cat=cat, pid=1, tid=1, ts=10 * i, dur=5) for i, (name, cat) in enumerate(
            [("solve", ""), ("pthread_mutex_lock", ""), ("mpi_allreduce_", ""), ("mpi_setup", ""), ("sweep", "a,v8.gc"), ("spin", "")])]
        kinds = self.json("stats", self.chrome([], spans), "--class", "^spin$=wait")["kinds"]
        self.assertEqual({kind["name"]: (kind["class"], kind["class_source"]) for kind in kinds}, {
            "solve": ("work", "default"), "pthread_mutex_lock": ("wait", "name"), "mpi_allreduce_": ("communication", "name"),
            "mpi_setup": ("work", "default"), "sweep": ("overhead", "category"), "spin": ("wait", "--class")})

    def test_the_last_class_option_wins_and_the_last_equals_sign_ends_it(self):
        path = self.chrome([("a=b", 1, 0, 10), ("c", 2, 0, 10)])
        kinds = by_name(self.json("stats", path, "--class", ".=overhead", "--class", "a=b=wait")["kinds"])
        self.assertEqual((kinds["a=b"]["class"], kinds["c"]["class"]), ("wait", "overhead"))
        self.refused("--class", "stats", path, "--class", "a=idle", status=2)

    def test_a_class_option_reaches_every_figure_and_an_export(self):
        plain, ruled = self.json("explain", BARRIERS), self.json("explain", BARRIERS, "--class", "barrier=work")
        self.assertGreater(plain["lost_ns"], 10 * ruled["lost_ns"])
        self.call("export", BARRIERS, "--class", "barrier=work", "-o", self.tmp / "out.json")
        self.assertEqual(self.json("explain", self.tmp / "out.json")["lost_ns"], ruled["lost_ns"])

    def test_the_latest_to_start_is_the_innermost(self):
        for name in "crossing-two", "crossing-three":
            kinds = by_name(self.json("stats", CHROME / f"{name}.json")["kinds"])
            self.assertEqual((kinds["B"]["self_ns"], kinds["MPI_Wait"]["self_ns"]), (7000, 18000))

    def test_recursion_is_covered_once(self):
        kind = by_name(self.json("stats", CHROME / "clang-sequential/f1.json")["kinds"])["Source"]
        self.assertEqual(round(kind["covered_ns"], -5), 457_800_000)


class Teams(Case):
    def test_threads_that_follow_each_other_share_a_seat(self):
        self.assertEqual(self.json("stats", ROUNDS)["capacity"], 4)
        self.assertIn("while 3 other threads idled", self.json("explain", ROUNDS)["findings"][0]["text"])

    def test_a_thread_that_barely_runs_changes_nothing(self):
        plain, ticked = (self.json("explain", CHROME / f"one-slow-process{end}.json")["findings"] for end in ("", "-plus-tick"))
        self.assertEqual([finding["lost_ns"] for finding in ticked], [finding["lost_ns"] for finding in plain])
        self.assertIn("process 2", ticked[0]["lanes"][0])

    def test_efficiency_is_weighed_by_capacity(self):
        self.assertAlmostEqual(self.json("balance", CHROME / "uneven-capacity.json")["parallel_efficiency"], 0.938, 3)

    def test_iterations_on_short_lived_threads(self):
        rows = self.json("balance", ROUNDS, "--iteration", "score_chunk")["iterations"]
        self.assertEqual([row["participants"] for row in rows], [4] * 7)

    def test_hiding_changes_no_diagnosis(self):
        for path, option in (ROUNDS, ["--lanes", "29312"]), (RANKS, ["--lanes", "rank 0"]):
            self.assertEqual(self.json("explain", path, *option)["findings"], self.json("explain", path)["findings"])

    def test_the_commands_agree_on_every_sample(self):
        patterns = ["**/threadpool_info*.dat", "**/*ranks", "**/*.otf2", "**/*.eventlog", "**/*.evtlog", "chrome/*.json", "**/before.json", "faults/chrome/*.json"]
        checked = 0
        for path in self.samples(*patterns):
            explained = subprocess.run([self.program, "explain", "--json", path], capture_output=True)
            self.assertIn(explained.returncode, (0, 1), path)
            if explained.returncode:
                continue
            with self.subTest(path):
                stats, balance, explain = self.json("stats", path), self.json("balance", path), json.loads(explained.stdout)
                whole = stats["thread_time_ns"]
                self.assertEqual((explain["thread_time_ns"], explain["useful_ns"]), (whole, stats["useful_ns"]))
                self.assertEqual(explain["lost_ns"], whole - stats["useful_ns"])
                self.assertLessEqual(by_name(stats["dead_time"])["all"]["total_ns"], whole)
                if stats["devices"]:
                    compute = [device["compute_ns"] for device in stats["devices"]]
                    self.assertAlmostEqual(balance["parallel_efficiency"], sum(compute) / len(compute) / stats["extent_ns"], 9)
                elif stats["useful_ns"]:
                    self.assertAlmostEqual(balance["parallel_efficiency"], stats["useful_ns"] / whole, 9)
                    checked += 1
        self.assertGreater(checked, 40)


class TrueCauses(Case):
    def test_start_up_before_a_step_is_unrecorded(self):
        path = SHARED / "large/swift-8ranks"
        if not path.is_dir():
            self.skipTest("the shared samples are absent")
        self.assertTrue(21e9 < self.json("stats", path)["unrecorded_ns"] < 22.5e9)  # its pool calls are recorded
        self.assertGreater(min(finding["start_ns"] for finding in self.json("explain", path)["findings"]), 22e9)

    def test_unmatched_messages_are_labelled_as_the_whole_traces(self):
        result = self.json("messages", CHROME / "early-unmatched-send.json", "--from", "50ms")
        self.assertEqual(result["unmatched_scope"], "whole trace")

    def test_gzip_padded_with_zeros_is_sound(self):
        padded = self.json("stats", self.write("pool.gz", gzip.compress(POOL.read_bytes()) + bytes(700)), "--strict")
        self.assertEqual(padded["kinds"], self.json("stats", POOL)["kinds"])

    def test_a_zstd_window_that_is_too_long_is_named(self):
        frame = bytes.fromhex("28b52ffd00") + bytes([(31 - 10) << 3]) + bytes.fromhex("090000") + b"#"
        self.refused("window", "stats", self.write("pool.zst", frame))

    def test_an_ignored_option_gets_a_note(self):
        self.assertIn("--cpufreq", " ".join(self.json("stats", BARRIERS, "--cpufreq", "1000")["notes"]))

    def test_a_null_name_is_an_unnamed_function(self):
        self.assertIn("(unnamed function)", by_name(self.json("stats", self.dump(1, [("(null)", 0, 0, 10)]))["kinds"]))
