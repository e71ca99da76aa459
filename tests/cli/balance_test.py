import shutil
import struct

from support import DATA, SHARED, Case, on_samples, tsv

COLUMNS = ["real_comm_eff", "ulb", "comm_eff", "load_balance", "communication_efficiency"]
COLUMNS += ["transfer_efficiency", "serialisation_efficiency"]


def inputs(root, name):
    return [path for path in (root / f"tau/{name}.ppk", root / f"tau/{name}") if path.exists()]


class Profiles(Case):
    def same(self, ours, expected):
        for value, text in zip(ours, expected, strict=True):
            if text == "n/a":
                self.assertIsNone(value)
            else:
                self.assertAlmostEqual(value, float(text), delta=max(1.1e-6, float(text) * 1e-14))

    @on_samples
    def readers_agree_with_tau_s(self, root):
        for name, threads, timers, paths, events, _, metric, exclusive, calls in tsv(root / "tau/expected/reader-facts.tsv")[1:]:
            for path in inputs(root, name.removesuffix(".ppk")):
                stats = self.json("stats", path, "--metric", metric)
                with self.subTest(path):
                    counts = [stats["threads"], len(stats["timers"] + stats["paths"]), len(stats["paths"]), stats["user_events"]]
                    self.assertEqual((counts, stats["warnings"]), (list(map(int, (threads, timers, paths, events))), []))
                    self.assertAlmostEqual(sum(t["exclusive_sum"] for t in stats["timers"]), int(exclusive), delta=1)
                    self.assertEqual(sum(t["calls_sum"] for t in stats["timers"]), int(calls))

    @on_samples
    def figures_follow_the_definitions(self, root):
        for table in self.each(root, "tau/expected/*.corrected.tsv"):
            expected = {row[0]: row[1:] for row in tsv(table) if not row[0].startswith("#")}
            for path in inputs(root, table.name.split(".")[0]):
                result = self.json("balance", path)
                old = result["perfexplorer"]
                with self.subTest(path):
                    self.assertEqual(len(result["participants"]), int(expected["mpi_threads"][0]))
                    for key in ("load_balance", "communication_efficiency", "parallel_efficiency"):
                        self.same([result[key]], expected.get(f"pop_{key}", ["n/a"]))
                    for key in ("kernel_instructions_mean", "kernel_instructions_sum", "useful_instructions_sum"):
                        self.same([old[key]], expected.get(key, ["n/a"]))
                    for row in old["shares"]:
                        self.same([row[k] for k in ("avg", "max", "min", "stdev", "avg_max")], expected[row["type"].lower().replace(" ", "_")])
                    self.assertEqual([row["name"] for row in result["iterations"]], [k for k in expected if k.startswith("loop")])
                    for row in result["iterations"]:
                        self.same([row[k] for k in ["participants", *COLUMNS]], expected[row["name"]])
                    if "total" in expected:
                        self.same([{**old, **result["iterations_total"]}[k] for k in COLUMNS], expected["total"][1:])

    def test_justtime_gives_the_script_s_figures(self):
        if not SHARED.is_dir():
            self.skipTest("the shared samples are absent")
        ours = " ".join(self.call("balance", SHARED / "public/tau/justtime.ppk").stdout.split())
        rows = [line.split() for line in (SHARED / "public/tau/expected/justtime.script.txt").read_text().splitlines() if line.startswith("loop")]
        self.assertEqual(len(rows), 200)
        for words in ["(kernel only): 0.911", "(kernel only): 0.987", "Total: 16 0.94587 0.93968 0.88882"]:
            self.assertIn(words, ours)
        for loop, number, *figures in rows:
            self.assertIn(f"{loop} {number[:-1]} 16 {' '.join(figures)}", ours)

    def test_the_dominant_loss_is_named(self):
        self.assertIn("slowest rank changes", self.json("balance", DATA / "tau/rotate8.ppk")["verdict"])
        result = self.json("balance", DATA / "tau/ramp4-v1.ppk")
        self.assertEqual((result["verdict"][:14], result["most_loaded"], result["least_loaded"]), ("Load imbalance", "rank 3", "rank 0"))
        self.assertIn("TAU_CALLPATH_DEPTH", self.call("balance", DATA / "tau/depth2.ppk").stdout)
        self.assertEqual(len(self.json("balance", DATA / "tau/noloop4.ppk", "--iteration", "^step$")["iterations"]), 1)

    def test_names_outside_the_basic_plane_survive_packing(self):
        self.assertTrue(any("😀" in timer["name"] for timer in self.json("stats", DATA / "tau/traps4.ppk")["timers"]))

    def test_partial_profiles_say_so(self):
        run = shutil.copytree(DATA / "tau/traps4", self.tmp / "run")
        (run / "profile.1.0.0").unlink()
        lines = (run / "profile.2.0.0").read_text().splitlines(keepends=True)
        (run / "profile.2.0.0").write_text("".join(lines[:5] + ["garbled\n"] + lines[6:]))
        result = self.json("balance", run)
        self.warns("profile.1.0.0", result)
        self.warns("profile.2.0.0: line 6", result)
        self.assertTrue(result["incomplete"] and "INCOMPLETE" in self.call("balance", run).stdout)
        packed = (DATA / "tau/ramp4-plain.ppk").read_bytes()
        self.warns("3 of 4 threads", self.json("balance", self.write("cut.ppk", packed[:-500])))
        huge = b"\0P\0P\0K" + struct.pack(">iiiiH4sii", 1, 1, 0, 1, 4, b"TIME", 0, 2**31 - 1)
        self.refused("count of timers (2147483647) exceeds the file", "balance", self.write("huge.ppk", huge))

    def test_a_missing_thread_is_named(self):
        run = shutil.copytree(DATA / "tau/traps4", self.tmp / "run")
        (run / "profile.1.0.0").rename(run / "profile.1.0.1")
        result = self.json("balance", run)
        self.warns("(profile.1.0.0) is missing", result)
        self.assertTrue(result["incomplete"])

    def test_a_thread_without_the_metric_is_left_out_and_not_taken_for_idle(self):
        run = shutil.copytree(DATA / "tau/metrics4", self.tmp / "run")
        (run / "MULTI__TIME/profile.3.0.0").unlink()
        three = self.json("balance", run / "MULTI__TIME")["participants"]
        self.assertEqual((len(three), self.json("balance", run)["participants"]), (3, three))
        shutil.copy(run / "MULTI__CPU_TIME/profile.3.0.0", run / "MULTI__TIME")
        result = self.json("balance", run / "MULTI__TIME")
        self.warns("profile.3.0.0: it is of another metric", result)
        self.assertEqual((result["metric"], result["participants"]), ("TIME", three))

    def test_stats_keep_to_the_chosen_threads_and_timers(self):
        path = DATA / "tau/traps4"
        alone = self.json("stats", path / "profile.2.0.0")["timers"]
        self.assertEqual(self.json("stats", path, "--lanes", "rank 2")["timers"], alone)
        paths = self.json("stats", DATA / "tau/hybrid2x3.ppk", "--kinds", "=>")
        self.assertEqual((bool(paths["paths"]), paths["timers"], paths["warnings"]), (True, [], []))
        wanted = [timer for timer in self.json("stats", path)["timers"] if timer["name"].startswith("MPI_")]
        self.assertTrue(wanted and self.json("stats", path, "--kinds", "^MPI_")["timers"] == wanted)

    def test_commands_that_need_a_timeline_say_so(self):
        for command in ("list", "buckets", "messages", "explain"):
            self.refused("no timeline", command, DATA / "tau/traps4.ppk")
        self.call("render", DATA / "tau/traps4.ppk", "-o", "bars.svg")
        self.assertIn("accumulated time, not a timeline", (self.tmp / "bars.svg").read_text())


class Traces(Case):
    def test_a_slow_thread_that_changes_shows_per_iteration(self):
        rows = []
        for call in range(8):
            rows += [("f", t, call * 3000, call * 3000 + (3000 if t == call % 4 else 1000)) for t in range(4)]
            rows += [("f", -1, call * 3000, call * 3000 + 3000)]
        result = self.json("balance", self.dump(4, rows))
        self.assertEqual([result[k] for k in ("load_balance", "communication_efficiency", "parallel_efficiency")], [1, 0.5, 0.5])
        self.assertEqual([(i["load_balance"], i["communication_efficiency"]) for i in result["iterations"]], [(0.5, 1)] * 8)
        self.assertEqual(self.json("balance", self.tmp / "pool.dat", "--to", "3us")["load_balance"], 0.5)

    def test_a_range_keeps_the_iterations_of_the_lanes_in_step(self):
        spans = [("step", rank, step * 100, step * 100 + 40 + 40 * rank) for step in range(3) for rank in range(2)]
        result = self.json("balance", self.chrome(spans), "--iteration", "step", "--from", "50us")
        self.assertEqual([(i["name"], i["load_balance"]) for i in result["iterations"][1:]], [("step #2", 0.75), ("step #3", 0.75)])

    def test_ranks_are_measured_outside_mpi_in_named_iterations(self):
        spans = []
        for step in range(3):
            for rank in range(4):
                spans += [("step", rank, step * 50, step * 50 + 50), ("MPI_Allreduce", rank, step * 50 + 10 * (rank + 1), step * 50 + 50)]
        result = self.json("balance", self.chrome(spans), "--iteration", "^step$")
        self.assertEqual((result["unit"], result["load_balance"], result["communication_efficiency"]), ("rank", 0.625, 0.8))
        self.assertEqual([(i["name"], i["load_balance"]) for i in result["iterations"]], [(f"step #{n}", 0.625) for n in (1, 2, 3)])

    def test_a_thread_without_the_iteration_s_span_still_takes_part(self):
        spans = (("step", 100), ("step", 100), ("other", 10))
        events = [dict(ph="X", name=name, pid=1, tid=i, ts=0, dur=dur) for i, (name, dur) in enumerate(spans)]
        (iteration,) = self.json("balance", self.chrome([], events), "--iteration", "step")["iterations"]
        self.assertEqual((iteration["participants"], iteration["load_balance"]), (3, 0.7))
