"""GPUs: the shape of a PyTorch trace, and where a device's time goes."""

import random

from support import DATA, SHARED, Case, by_name

CHROME = DATA / "faults/chrome"
KEYS = "compute_ns", "communication_ns", "exposed_communication_ns", "memory_ns", "idle_ns", "span_ns"


class Devices(Case):
    def figures(self, path):
        return [[device[key] // 1000 for key in KEYS] for device in self.json("stats", path, "--strict")["devices"]]

    def test_annotations_and_the_profilers_window_are_no_work(self):
        result = self.json("stats", CHROME / "kineto-gpu.json", "--strict")
        self.assertEqual((result["capacity"], result["extent_ns"], result["devices"][0]["compute_ns"]), (2, 30_000_000, 1_200_000))
        self.assertEqual({lane["group"] for lane in result["lanes"]}, {"CPU", "GPU 0"})
        self.assertEqual(by_name(result["summary_kinds"])["forward"]["total_ns"], 14_100_000)

    def test_ranks_are_told_apart_also_after_an_export(self):
        self.call("export", CHROME / "kineto-ranks", "-o", "out.json")
        for path in CHROME / "kineto-ranks", self.tmp / "out.json":
            result = self.json("stats", path, "--strict")
            devices = [(device["name"], device["rank"], device["compute_ns"]) for device in result["devices"]]
            self.assertEqual((result["capacity"], devices), (4, [("rank 0 GPU 0", 0, 2_000_000), ("rank 1 GPU 0", 1, 8_000_000)]))

    def test_a_starved_device_blames_the_hosts_work(self):
        cause = self.json("explain", CHROME / "kineto-gpu.json", "--strict")["causes"][0]
        self.assertEqual((cause["type"], cause["kind"], round(cause["gain_ns"], -6)), ("host", "read_batch", 15_000_000))

    def test_the_path_goes_from_a_launch_through_its_kernels_to_the_wait_for_them(self):
        def span(name, cat, pid, start, end, **args):
            return dict(ph="X", name=name, cat=cat, pid=pid, tid=7, ts=start, dur=end - start, args=args)

        host = [span("load", "cpu_op", 1, 1, 100), span("cudaGraphLaunch", "cuda_runtime", 1, 100, 110, correlation=5),
                span("cudaStreamSynchronize", "cuda_runtime", 1, 110, 905, correlation=6), span("log", "cpu_op", 1, 905, 1001)]
        path = self.chrome([], host + [span("gemm", "kernel", 0, start, start + 390, correlation=5) for start in (120, 510)])
        self.call("export", path, "-o", "out.json")
        for each in path, "out.json":
            self.assertEqual([self.json("whatif", each, "--faster", f"{kind}=3")["gain_ns"] for kind in ("gemm", "load")], [520_000, 66_000])

    def test_unions_equal_a_count_of_moments(self):
        noise, sorts = random.Random(3), [("gemm", "kernel"), ("ncclKernel_AllReduce", "kernel"), ("Memcpy HtoD", "gpu_memcpy")]
        for _ in range(5):
            events, moments = [], [set(), set(), set()]
            for stream in range(4):
                now = 1
                for _ in range(30):
                    sort, start = noise.randrange(3), now + noise.randrange(60)
                    now = start + 1 + noise.randrange(20)
                    events.append(dict(ph="X", name=sorts[sort][0], cat=sorts[sort][1], pid=0, tid=stream, ts=start, dur=now - start))
                    moments[sort] |= set(range(start, now))
            compute, communication, memory = moments
            busy = compute | communication | memory
            span = max(busy) + 1 - min(busy)
            expected = [len(compute), len(communication), len(communication - compute), len(memory - compute - communication), span - len(busy), span]
            self.assertEqual(self.figures(self.chrome([], events)), [expected])

    def test_real_traces_have_their_published_figures(self):
        if not SHARED.is_dir():
            self.skipTest("the shared samples are absent")
        folder = SHARED / "public/pytorch"
        rows = [line.split("|")[3:9] for line in (folder / "README.md").read_text().splitlines() if line.startswith("| `")]
        found = [row for name in ("two-ranks", "alexnet.json.gz", "event_sync.json.gz") for row in self.figures(folder / name)]
        self.assertEqual(found, [[int(cell.replace(",", "")) for cell in row] for row in rows])
