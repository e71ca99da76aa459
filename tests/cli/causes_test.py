"""Causes and the critical path, on recordings whose faults were planted and then fixed."""

import json
import re
import struct
import subprocess

from support import DATA, LANEVIEW, SHARED, Case

MS = 10**6
FAULTS = DATA / "faults"
CHAIN = DATA / "causes/07-mpi-chain/before"
BARRIERS = DATA / "causes/01-barrier-imbalance/before.json"


class Causes(Case):
    def first(self, path):
        cause = self.json("explain", path)["causes"][0]
        return cause["type"], cause["kind"]

    def test_planted_faults_are_named_and_their_gains_foreseen(self):
        self.needs_otf2()
        for file in self.each(DATA, "causes/*/truth.json"):
            truth = json.loads(file.read_text())
            path, kind, measured = file.parent / truth["before"], truth["cause_kind"], truth["measured_gain_ns"]
            with self.subTest(file.parent.name):
                result = self.json("explain", path, "--strict")
                if not kind:
                    self.assertEqual(result["causes"], [])
                    self.assertIn("nothing stands out", self.call("explain", path).stdout)
                    continue
                self.assertEqual(result["causes"][0]["kind"], kind)
                self.assertRegex(result["causes"][0]["lanes"][0], truth["cause_lanes"] or ".")
                gain = self.gain(path, "--faster", f"^{kind}$={truth['factor']}", "--on", truth["cause_lanes"] or ".")
                self.assertAlmostEqual(gain, measured, delta=measured / 10)
                if truth["decoy_kind"]:
                    self.assertLess(self.gain(path, "--faster", f"^{truth['decoy_kind']}$={truth['factor']}"), measured / 5)

    def test_a_thread_follows_the_call_that_created_it(self):
        self.needs_otf2()
        assumptions = " ".join(self.json("path", DATA / "causes/02-contended-mutex/before")["assumptions"])
        self.assertIn("that creates one (5 inferred links)", assumptions)

    def test_start_up_is_named_and_comes_last(self):
        self.needs_otf2()
        self.assertEqual(self.first(FAULTS / "otf2/long-init"), ("startup", "MPI_Init"))
        last = self.json("explain", CHAIN)["causes"][-1]
        self.assertEqual((last["type"], last["kind"], last["gain_ns"]), ("startup", "MPI_Barrier", 0))

    def test_the_slow_rank_of_a_ring_comes_first_and_has_the_waits_as_symptoms(self):
        self.needs_otf2()
        result = self.json("explain", DATA / "otf2/halo-ring")
        self.assertEqual((result["causes"][0]["lanes"]), ["P#2T#0"])
        self.assertEqual({finding["cause"] for finding in result["findings"] if finding["lanes"][0] == "P#2T#0"}, {0})

    def test_the_work_is_blamed_and_not_the_frame_around_it(self):
        self.assertEqual(self.first(FAULTS / "chrome/bazel-umbrella.json"), ("serial", "fetch_toolchain"))
        self.needs_otf2()
        self.assertEqual(self.first(FAULTS / "otf2/flush"), ("runtime", "TRACE BUFFER FLUSH"))
        self.assertEqual(self.first(FAULTS / "otf2/omp-barrier"), ("imbalance", "work"))

    def test_messages_in_flight_are_the_cause_of_a_stalled_step(self):
        if not SHARED.is_dir():
            self.skipTest("the shared samples are absent")
        cause = self.json("explain", SHARED / "large/swift-8ranks")["causes"][0]
        self.assertEqual((cause["type"], cause["kind"], round(cause["gain_ns"], -9), round(cause["start_ns"], -9)), ("transfer", "limiter", 20e9, 32e9))

    def test_published_traces_get_the_verdict_that_their_pictures_show(self):
        self.needs_otf2()
        if not SHARED.is_dir():
            self.skipTest("the shared samples are absent")
        for path, options, verdict, share in [
            ("pytorch/alexnet.json.gz", ["--from", "43313.521", "--to", "43349.877"], "1. host in cudaMalloc", 0.7),
            ("pytorch/two-ranks", [], "Communication is exposed for 320 ms", 0.1),
            ("scorep/mi300", [], "1. host.*the devices run one after the other", 0.25),
            ("scorep/4_mpi_ls_barr", [], "1. imbalance in foo", 0.6),
            ("bazel/local-jobs-4.json.gz", [], "1. serial in //external:local_config_xcode.*Cache it", 0.15),
        ]:
            result = self.json("explain", SHARED / "public" / path, *options)
            self.assertGreater(result["causes"][0]["gain_ns"], share * result["elapsed_ns"])
            self.assertRegex(" ".join(self.call("explain", SHARED / "public" / path, *options).stdout.split()), verdict)

    def test_a_busy_run_has_hot_spots(self):
        result = self.json("explain", self.steps(*[[("solve", 8), ("copy", 2)]] * 4))
        self.assertEqual(result["causes"], [])
        self.assertEqual([(spot["kind"], spot["gain_ns"]) for spot in result["hot_spots"]], [("solve", 40 * MS), ("copy", 10 * MS)])

    def test_idle_threads_are_no_all_clear(self):
        self.assertNotIn("nothing stands out", self.call("explain", self.threads([("a", 0, 1), ("sem_wait", 1, 99), ("a", 99, 100)])).stdout)

    def test_the_order_of_events_changes_no_cause(self):
        trace = json.loads(BARRIERS.read_text())
        trace["traceEvents"].sort(key=lambda event: -event.get("tid", event["pid"]))
        self.assertEqual(self.json("explain", self.write("other.json", json.dumps(trace)))["causes"], self.json("explain", BARRIERS)["causes"])

    def test_library_calls_and_shared_helpers_go_by_their_caller(self):
        def lane(heavy):
            calls = [("thread", 0, 100), ("solve", 0, heavy), ("spin", 0, heavy), ("memcpy", 1, heavy), ("tidy", heavy, heavy + 10), ("spin", heavy, heavy + 10)]
            return calls + [("pthread_barrier_wait", heavy + 10, 100)]

        self.assertEqual(self.first(self.threads(lane(10), lane(80), lane(10))), ("imbalance", "solve"))

    def test_a_function_that_holds_the_waits_only_frames_the_work(self):
        def lane(ms):
            return [span for name, at in (("push", 0), ("pull", 100)) for span in ((name, at, at + 100), ("spin", at, at + ms), ("pthread_barrier_wait", at + ms, at + 100))]

        causes = self.json("explain", self.threads(lane(99), lane(9), lane(9)))["causes"]
        self.assertEqual({(cause["kind"], cause["gain_ns"]) for cause in causes}, {("spin", 120 * MS)})

    def test_a_function_that_numbered_steps_call_keeps_its_name(self):
        steps = [span for i in range(5) for span in ((f"step {i}", 20 * i, 20 * i + 20), ("load", 20 * i, 20 * i + 12))]
        self.assertEqual(self.json("path", self.threads(steps))["kinds"][0]["name"], "load")

    def steps(self, *loads):
        """Ten steps between barriers; each load is a thread's list of (function, ms) in a step."""
        length = max(sum(ms for _, ms in load) for load in loads) + 0.01
        lanes = [[] for _ in loads]
        for step in range(10):
            for lane, load in zip(lanes, loads):
                now = step * length
                for name, ms in load:
                    lane.append((name, now, now := now + ms))
                lane.append(("pthread_barrier_wait", now, (step + 1) * length))
        return self.threads(*lanes)

    def test_a_thread_that_is_slow_in_everything(self):
        path = self.steps(*([(f"f{i}", 2 if thread == 1 else 1) for i in range(30)] for thread in range(4)))
        cause = self.json("explain", path)["causes"][0]
        self.assertEqual((cause["type"], cause["lanes"], round(cause["gain_ns"] / MS)), ("imbalance", ["thread 1"], 225))

    def test_faults_that_hide_each_other(self):
        path = self.steps([("a", 20)], [("b", 19.75)], *[[("c", 2)]] * 6)
        self.assertAlmostEqual(self.json("explain", path)["causes"][0]["gain_ns"], 135 * MS, delta=MS)

    def test_extra_work_is_blamed_although_the_others_idle_only_later(self):
        self.assertEqual(self.first(self.steps([("log", 6), ("solve", 10)], *[[("solve", 10)]] * 3)), ("serial", "log"))

    def test_no_gain_is_more_than_the_threads_idle(self):
        path = self.steps([("a", 10)], [("b", 10)], [("c", 10)], [("d", 14)])
        self.assertAlmostEqual(self.json("explain", path)["causes"][0]["gain_ns"], 30 * MS, delta=MS)

    def test_a_sleeping_thread_is_no_all_clear(self):
        lanes = [("a", 0, 90), ("pthread_barrier_wait", 90, 91)], [("a", 0, 5), ("pthread_barrier_wait", 5, 91)]
        path = self.threads(*lanes, lanes[1], [("usleep", 0, 92)])
        for options in [], ["--class", "usleep=wait"]:
            self.assertEqual(self.json("explain", path, *options)["causes"][0]["kind"], "a")

    def test_a_range_may_cut_a_barrier_or_a_parallel_region(self):
        path = self.threads([("slow", 0, 80), ("pthread_barrier_wait", 80, 90)], [("pthread_barrier_wait", 0, 81), ("rest", 81, 90)])
        self.assertEqual(self.json("explain", path, "--to", "85")["causes"][0]["kind"], "slow")
        path = self.threads([("GOMP_parallel", 0, 91), ("body", 1, 30), ("end", 91, 92)], [("body", 1, 90)])
        self.assertEqual(self.json("explain", path, "--from", "15")["causes"][0]["kind"], "body")

    def test_a_pools_faults(self):
        uneven = [("f", thread, 0, (40 if thread == 2 else 8) * MS) for thread in range(4)] + [("f", -1, 0, 40 * MS)]
        cause = self.json("explain", self.dump(4, uneven))["causes"][0]
        self.assertEqual((cause["type"], cause["lanes"], cause["gain_ns"]), ("imbalance", ["thread 2"], 24 * MS))
        fine = [("f", thread, i * 4000, i * 4000 + 1000) for thread in range(4) for i in range(500)] + [("f", -1, 0, 2 * MS)]
        self.assertEqual(self.first(self.dump(4, fine)), ("granularity", "f"))
        self.assertEqual(self.first(self.dump(4, [("f", 1, 0, MS), ("f", -1, 0, MS)])), ("serial", "f"))

    def test_a_wake_up_leads_to_the_capability_that_made_it(self):
        types = b"".join(b"etb\0" + struct.pack(">HHQ", t, size, 0) + b"ete\0" for t, size in {1: 4, 2: 10, 8: 6, 18: 14}.items())
        log = b"hdrbhetb" + types + b"hetehdredatb"
        for cap, (start, end) in enumerate([(0, 60), (0, 49), (50, 100)]):
            wake = struct.pack(">HQIH", 8, 40 * MS, 2, 2) if cap == 0 else b""
            events = struct.pack(">HQI", 1, start * MS, cap) + wake + struct.pack(">HQIHI", 2, end * MS, cap, 1, 0)
            log += struct.pack(">HQIQH", 18, 0, 24 + len(events), 0, cap) + events
        first = self.json("path", self.write("wake.eventlog", log + b"\xff\xff"))["segments"][0]
        self.assertEqual((first["lane"], first["end_ns"]), ("cap 0", 40 * MS))

    def test_every_sample_has_a_whole_path_and_gains_nothing_unchanged(self):
        patterns = ["swift/*-*", "**/*.otf2", "**/*.eventlog", "**/*.evtlog", "chrome/*.json", "**/before.json", "faults/chrome/*.json", "awkward/*.json"]
        checked = 0
        for path in self.samples(*patterns):
            if subprocess.run([LANEVIEW, "stats", path], capture_output=True).returncode:
                continue
            with self.subTest(path):
                found, replayed = self.json("path", path), self.json("whatif", path, "--faster", ".=1")
                self.assertEqual((replayed["predicted_ns"], replayed["gain_ns"]), (found["elapsed_ns"], 0))
                ends = [0] + [segment["end_ns"] for segment in found["segments"]]
                self.assertEqual([segment["start_ns"] for segment in found["segments"]], ends[:-1])
                checked += ends[-1] == found["elapsed_ns"]
                self.assertIn(ends[-1], (0, found["elapsed_ns"]))
        self.assertGreater(checked, 60)

    def test_bad_clocks_and_circles_give_a_warning(self):
        spans = [("main", rank, 0, 100) for rank in range(2)] + [("MPI_Recv", rank, 10, 50) for rank in range(2)] + [("MPI_Send", rank, 50, 60) for rank in range(2)]
        flows = [dict(ph=ph, bp="e", cat="m", id=rank, pid=p, tid=p, ts=ts) for rank in range(2) for ph, p, ts in (("s", rank, 50), ("f", 1 - rank, 50))]
        self.warns("in a circle", self.json("path", self.chrome(spans, flows)))
        self.needs_otf2()
        self.warns("back in time", self.json("explain", DATA / "otf2/late-sender-raw", "--align", "raw"))

    def test_a_cut_trace_gives_a_warning(self):
        self.warns("may miss the true cause", self.json("explain", self.write("cut.json", BARRIERS.read_bytes()[:20000])))

    def test_balance_finds_iterations_between_barriers(self):
        for options in [], ["--iteration", "barrier_wait"]:
            result = self.json("balance", BARRIERS, *options)
            self.assertEqual(len(result["iterations"]), 23)
            self.assertAlmostEqual(result["iteration_load_balance"], 0.72, 1)

    def test_balance_finds_a_step_and_sums_up_many(self):
        steps = [span for i in range(50) for span in (("step", 10 * i, 10 * i + 9), ("work", 10 * i, 10 * i + 5))]
        path = self.threads(steps, [("work", 10 * i, 10 * i + 3) for i in range(50)])
        self.assertEqual(len(self.json("balance", path)["iterations"]), 50)
        self.assertEqual(len(re.findall("step #", self.call("balance", path).stdout)), 10)

    def test_a_profiles_verdict_names_the_timer(self):
        result = self.json("balance", DATA / "tau/ramp4-plain.ppk")
        worst = max((timer for timer in result["uneven_timers"] if not timer["name"].startswith("MPI")), key=lambda timer: timer["max_ns"] - timer["mean_ns"])
        self.assertIn(f"Fix {worst['name']} first", result["verdict"])
