"""The OTF2 records that Score-P writes."""

import json
import resource

from support import DATA, SHARED, Case, by_name

OTF2 = DATA / "faults/otf2"
MS = 10**6


class Records(Case):
    def setUp(self):
        super().setUp()
        self.needs_otf2()

    def events(self, path, phases):
        self.call("export", path, "-o", self.tmp / "out.json")
        return [event for event in json.loads((self.tmp / "out.json").read_text())["traceEvents"] if event["ph"] in phases]

    def messages(self, name):
        ends = [(event["args"]["bytes"], round(event["ts"] * 1000) - event["args"]["earlier_ns"]) for event in self.events(OTF2 / name, "sf")]
        return sorted((size, sent, received) for (size, sent), (_, received) in zip(ends[::2], ends[1::2]))

    def first_finding(self, name):
        return self.json("explain", OTF2 / name, "--strict")["findings"][0]

    def test_a_role_makes_a_barrier_a_wait(self):
        self.assertAlmostEqual(self.json("balance", OTF2 / "omp-barrier")["load_balance"], 0.325, 3)
        waits = [kind for kind in self.json("stats", OTF2 / "omp-barrier")["kinds"] if kind["class"] == "wait"]
        self.assertEqual([(kind["part"], kind["class_source"]) for kind in waits], [("barrier", "role")])

    def test_collectives_are_ordered_over_all_threads(self):
        for name in "single-collective", "master-collective":
            self.assertIn("used as recorded", " ".join(self.json("stats", OTF2 / name, "--strict")["notes"]))

    def test_an_intercommunicator_has_peers(self):
        self.assertEqual(len(self.messages("intercomm")), 1)
        finding = self.first_finding("intercomm")
        self.assertEqual((finding["type"], finding["lost_ns"]), ("late-sender", 90 * MS))

    def test_requests_belong_to_the_process(self):
        self.assertEqual(self.messages("other-thread-completes")[0], (8, 49 * MS, 50 * MS))  # time zero is at 1 ms

    def test_a_cancelled_send_takes_no_receive(self):
        self.assertEqual([size for size, _, _ in self.messages("cancel")], [8])
        self.call("stats", OTF2 / "cancel", "--strict")

    def test_a_non_blocking_collective_is_waited_for(self):
        finding = self.first_finding("iallreduce")
        self.assertEqual((finding["type"], round(finding["lost_ns"] / MS)), ("collective-wait", 80))

    def test_a_flush_is_the_tracers(self):
        kinds = by_name(self.json("stats", OTF2 / "flush")["kinds"])
        flush = kinds["TRACE BUFFER FLUSH"]
        self.assertEqual((flush["total_ns"], flush["class"], flush["part"], kinds["work"]["self_ns"]), (80 * MS, "overhead", "tracer", 20 * MS))

    def test_samples_make_stacks(self):
        for name in "sampling", "unwinding":
            (work,) = [event for event in self.events(OTF2 / name, "X") if event["name"] == "work"]
            self.assertEqual(work["dur"], 99000)

    def test_metrics_are_counters(self):
        samples = self.events(OTF2 / "metrics", "C")
        self.assertEqual((len(samples), {event["name"].split(",")[0] for event in samples}), (12, {"peak_memory", "user_time"}))

    def test_records_of_threads_locks_and_tasks_are_links(self):
        for name, kind, gain in ("thread-records", "update", 20), ("thread-records", "prepare", 10), ("task-records", "solve", 15):
            result = self.json("whatif", OTF2 / name, "--faster", f"{kind}=2")
            self.assertEqual(result["gain_ns"], gain * MS)
            self.assertNotIn("inferred", " ".join(result["assumptions"]))

    def test_a_pause_of_the_measurement_is_unrecorded(self):
        result = self.json("stats", OTF2 / "paused")
        self.assertEqual((result["unrecorded_ns"], result["utilisation"], sum(kind["share"] for kind in result["kinds"])), (60 * MS, 1, 1))
        self.assertIn("skipped: 1 IoDeleteFile", " ".join(result["notes"]))

    def test_parameters_are_args(self):
        self.assertIn({"level": -3, "label": 'fine "grid"'}, [event.get("args") for event in self.events(OTF2 / "paused", "X")])

    def test_attributes_are_args(self):
        locks = [event for event in self.events(DATA / "causes/02-contended-mutex/before", "X") if event["name"] == "pthread_mutex_lock"]
        self.assertRegex(locks[0]["args"]["mutex"], "^0x[0-9a-f]+$")

    def test_healthy_recordings_pass_strict(self):
        for path in [*self.each(DATA, "causes/*/before"), DATA / "otf2/halo-ring", *SHARED.glob("public/scorep/*/")]:
            with self.subTest(path):
                self.call("stats", path, "--strict")

    def test_skipped_records_are_counted(self):
        if not SHARED.is_dir():
            self.skipTest("the shared samples are absent")
        notes = self.json("stats", SHARED / "public/scorep/small_trace_MPI_THREAD_MULTIPLE")["notes"]
        self.assertIn("skipped: 8 CommCreate", " ".join(notes))

    def test_lack_of_memory_is_not_called_damage(self):
        said = ""
        for megabytes in range(60, 200, 6):
            limit = lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))
            said += self.run_limited("stats", DATA / "otf2/halo-ring", preexec_fn=limit)
        self.assertIn("memory ran out", said)
        self.assertNotIn("damaged", said)
