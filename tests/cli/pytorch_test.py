"""Why a device idles: each program is simulated with one fault and without it, which gives the true gain."""

import json

from kineto import simulate
from support import DATA, SHARED, Case, by_name


def loader(host, fixed):
    with host.span("enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__"):
        for _ in range(0 if fixed else 40):
            host.work("aten::to", 100, "cpu_op")
            host.work("aten::div", 150, "cpu_op")
    host.forward("aten::linear", 3000)


def slow_gradient(host, fixed):
    host.forward("aten::linear", 1000)
    host.backward("AuditBackward", 1000, 0 if fixed else 9000)


def tiny(host, fixed):
    with host.span("update_cells"):
        for _ in range(1 if fixed else 300):
            host.operator("aten::add_", "add_kernel", 600 if fixed else 2)


def item(host, fixed):
    host.forward("aten::linear", 4000)
    with host.span("log_loss"):
        fixed or host.copy("aten::item", "Memcpy DtoH (Device -> Pageable)", 2)
    host.work("prepare", 1500)
    host.work("report", 1500)


def upload(host, fixed):
    host.copy("aten::to", "Memcpy HtoD (Pageable -> Device)", 1 if fixed else 6000)
    host.forward("aten::linear", 3000)


def exposed(host, fixed):
    host.forward("aten::linear", 3000)
    host.all_reduce(1 if fixed else 5000)


def slow_device(host, fixed):
    host.operator("aten::conv2d", "conv_kernel", 4000 if fixed else 8000 if host.rank == 2 else 2000)
    host.all_reduce(100)


def slow_host(host, fixed):
    host.work("read_shard", 0 if fixed else 9000 if host.rank == 1 else 2000)
    host.forward("aten::linear", 1000)
    host.all_reduce(100)
    host.synchronise()


FAULTS = [
    (loader, 1, "host", "enumerate(DataLoader)#_SingleProcessDataLoaderIter.__next__", "thread 900"),
    (slow_gradient, 1, "host", "AuditBackward", "thread 901"),
    (tiny, 1, "granularity", "update_cells", "thread 900"),
    (item, 1, "host", "aten::item", "thread 900"),
    (upload, 1, "transfer", "Memcpy HtoD (Pageable -> Device)", "GPU 0"),
    (exposed, 2, "transfer", "ncclDevKernel_AllReduce_Sum_f32_RING_LL", "GPU 0"),
    (slow_device, 3, "imbalance", "conv_kernel", "rank 2 GPU 0"),
    (slow_host, 2, "host", "read_shard", "rank 1 CPU"),
]


class PyTorch(Case):
    def made(self, step, **options):
        folder = self.tmp / f"run{len(list(self.tmp.iterdir()))}"
        return folder, simulate(folder, step, **options)

    def test_each_fault_is_named_with_its_true_gain_also_after_an_export(self):
        for program, ranks, *expected, lane in FAULTS:
            for records in False, True:
                with self.subTest(program.__name__, records=records):
                    (folder, before), (_, after) = (self.made(lambda host: program(host, fixed), ranks=ranks, records=records) for fixed in (False, True))
                    self.call("export", folder, "-o", folder.name + ".json")
                    for path in folder, folder.name + ".json":
                        cause = self.json("explain", path, "--strict")["causes"][0]
                        self.assertEqual([cause["type"], cause["kind"]], expected)
                        self.assertIn(lane, cause["lanes"][0])
                        self.assertAlmostEqual(cause["gain_ns"] / (before - after), 1, delta=0.05)

    def test_a_busy_device_has_no_cause(self):
        def step(host):
            host.forward("aten::linear", 5000)
            host.backward("AddmmBackward0", 9000)

        folder, _ = self.made(step)
        self.assertEqual(self.json("explain", folder, "--strict")["causes"], [])
        self.assertIn("bound by its kernels", self.call("explain", folder).stdout)
        stats = self.json("stats", folder)
        self.assertEqual([(row["name"], row["launches"], row["device_ns"]) for row in stats["annotations"]], [("backward", 4, 36_000_000)])
        self.assertEqual({row["name"]: row["self_device_ns"] for row in stats["operators"]}, {"aten::mm": 36_000_000, "aten::linear": 20_000_000, "AddmmBackward0": 0})
        # The host has left each step long before its device has begun it.
        self.assertEqual([(row["step"], row["compute_ns"]) for row in stats["device_steps"]], [(f"ProfilerStep#{n}", 14_000_000) for n in range(7, 11)])
        self.assertEqual(sum(row["span_ns"] for row in stats["device_steps"]), stats["devices"][0]["span_ns"])
        self.assertEqual([row["name"] for row in self.json("balance", folder)["iterations"]], [f"ProfilerStep#{n}" for n in range(7, 11)])

    def test_launch_delays_are_those_of_the_events(self):
        folder, _ = self.made(lambda host: host.forward("aten::linear", 5000), steps=5)
        events = json.loads((folder / "rank0.json").read_text())["traceEvents"]
        calls, kernels = ([event for event in events if event["name"] == name] for name in ("cudaLaunchKernel", "gemm"))
        delays = [1000 * max(kernel["ts"] - call["ts"] - call["dur"], 0) for call, kernel in zip(calls, kernels)]
        device = self.json("stats", folder)["devices"][0]
        self.assertEqual([device[key] for key in ("launches", "median_launch_delay_ns", "max_launch_delay_ns")], [5, delays[2], delays[4]])

    def test_a_stream_waits_for_another_with_records_or_without(self):
        def step(host, factor):
            host.wait_stream(9, 7)
            host.operator("produce", "produce_kernel", 6000 // factor, stream=9)
            host.wait_stream(7, 9)
            host.operator("consume", "consume_kernel", 1000)

        for records in False, True:
            (folder, before), (_, after) = (self.made(lambda host: step(host, factor), records=records) for factor in (1, 3))
            result = self.json("whatif", folder, "--faster", "produce_kernel=3", "--strict")
            self.assertEqual(result["gain_ns"], before - after)
            self.assertEqual(any("had just finished (" in line for line in result["assumptions"]), not records)

    def test_clocks_of_other_hosts_are_aligned_by_collectives(self):
        folders = [self.made(lambda host: slow_device(host, False), ranks=3, skews=skews)[0] for skews in ((0, 0, 0), (0, 37_000, 5_000_000))]
        level, skewed = (self.json("explain", folder, "--strict") for folder in folders)
        self.assertEqual((skewed["elapsed_ns"], skewed["causes"]), (level["elapsed_ns"], level["causes"]))
        self.assertEqual(self.json("messages", folders[1])["clock_offsets_ns"], [0, -37_000_000, -5_000_000_000])

    def test_ranks_that_recorded_different_collectives_are_not_paired_by_count(self):
        def step(host):
            host.operator("aten::mm", "gemm", 700 * host.meetings**2 + 2000 * host.rank + 100)
            host.all_reduce(300, "ncclKernel_SendRecv_RING_SIMPLE_Sum_int8_t")

        for skew in 0, 90_000:
            folder, _ = self.made(step, ranks=2, steps=8, skews=(0, skew))
            for rank, lost in (0, 0), (1, -1):
                trace = json.loads((folder / f"rank{rank}.json").read_text())
                trace["traceEvents"].remove([event for event in trace["traceEvents"] if event["name"].startswith("nccl")][lost])
                (folder / f"rank{rank}.json").write_text(json.dumps(trace))
            self.assertEqual(self.json("messages", folder, "--strict")["clock_offsets_ns"], [0, -1000 * skew])

    def test_a_slow_rank_is_named_and_launches_are_no_traffic(self):
        folder = DATA / "faults/chrome/kineto-ranks"
        balance, messages = self.json("balance", folder, "--strict"), self.json("messages", folder)
        self.assertEqual((balance["unit"], balance["load_balance"], balance["most_loaded"]), ("device", 0.625, "rank 1 GPU 0"))
        self.assertEqual((messages["matched"], messages["launches"], messages["messages"], messages["pairs"]), (4, 4, 0, []))
        cause = next(cause for cause in self.json("explain", folder)["causes"] if cause["type"] == "imbalance")
        self.assertEqual((cause["kind"], cause["lanes"], cause["gain_ns"]), ("tile_kernel", ["rank 1 GPU 0, stream 7"], 3_000_000))
        self.assertIn("The slow one is rank 1", self.call("explain", folder).stdout)
        self.assertIn("2 ranks, 2 threads, 2 devices", self.call("stats", folder).stdout)

    def test_template_names_are_short_for_people_and_whole_for_programs(self):
        name = "void at::native::vectorized_elementwise_kernel<4, at::native::CUDAFunctor_add<float>, std::array<char*, 3ul> >(int, at::native::CUDAFunctor_add<float>, std::array<char*, 3ul>)"
        folder, _ = self.made(lambda host: host.operator("aten::add", name, 100))
        self.assertEqual(by_name(self.json("stats", folder)["kinds"])[name]["count"], 4)
        self.assertIn(" vectorized_elementwise_kernel<CUDAFunctor_add, …> ", self.call("stats", folder).stdout)

    def test_a_real_run_over_gloo_blames_the_rank_that_comes_late(self):
        cause = self.json("explain", DATA / "pytorch/gloo-slow-rank", "--strict")["causes"][0]
        self.assertEqual((cause["type"], cause["kind"], cause["lanes"][0][:6]), ("imbalance", "augment", "rank 1"))
        self.assertAlmostEqual(cause["gain_ns"] / (4 * 35e6 / 2), 1, delta=0.1)

    def test_recordings_of_a_real_gpu_name_the_planted_fault_and_its_measured_gain(self):
        def explained(name):
            return self.json("explain", self.each(DATA / "pytorch/h200", name + "*")[0], "--strict")

        for name, *expected in [("loader", "host", "enumerate(DataLoader)"), ("backward", "host", "AuditBackward"), ("tiny", "granularity", "update_cells"),
                                ("item", "host", "aten::item"), ("copy", "transfer", "Memcpy HtoD"), ("exposed", "transfer", "ncclDevKernel_AllReduce")]:
            with self.subTest(name):
                before, after = explained(name + "-before"), explained(name + "-after")
                cause = before["causes"][0]
                self.assertEqual([cause["type"], cause["kind"][: len(expected[1])]], expected)
                self.assertAlmostEqual(cause["gain_ns"] / (before["elapsed_ns"] - after["elapsed_ns"]), 1, delta=0.1)
        for name, kind, lane in ("slow_rank-before", "read_shard", "rank 1"), ("gloo-slow-rank", "augment", "rank 0"):
            cause = explained(name)["causes"][0]
            self.assertEqual((cause["kind"], cause["lanes"][0][:6]), (kind, lane))
            self.assertAlmostEqual(cause["gain_ns"] / cause["path_ns"], 1, delta=0.02)
        self.assertEqual(explained("healthy")["causes"], [])

    def test_real_traces_are_explained_without_a_warning(self):
        if not SHARED.is_dir():
            self.skipTest("the shared samples are absent")
        for name in "two-ranks", "alexnet.json.gz", "event_sync.json.gz":
            self.assertTrue(self.json("explain", SHARED / "public/pytorch" / name, "--strict")["causes"])
        self.assertEqual(self.json("messages", SHARED / "public/pytorch/two-ranks")["clock_offsets_ns"], [0, 0])
