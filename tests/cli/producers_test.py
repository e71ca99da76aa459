"""What Python, Go, V8, XLA, TensorFlow and PyTorch's other devices mean by their traces."""

import json
import shutil

from support import DATA, SHARED, Case, by_name

MS = 10**6
MADE = DATA / "faults/producers"
PUBLIC = SHARED / "public/producers"


class Producers(Case):
    def near(self, found_ns, expected_ms, delta=0.1):
        self.assertAlmostEqual(found_ns / MS, expected_ms, delta=delta)

    def first(self, path, kind, gain_ms=None):
        cause = self.json("explain", path)["causes"][0]
        self.assertIn(kind, cause["kind"])
        if gain_ms:
            self.near(cause["gain_ns"], gain_ms)

    def devices(self, path, count, compute, communication=0, memory=0):
        """The times are sums over the devices."""
        stats = self.json("stats", path)
        self.assertEqual((len(stats["devices"]), stats["warnings"]), (count, []))
        for field, expected in ("compute_ns", compute), ("communication_ns", communication), ("memory_ns", memory):
            self.near(sum(device[field] for device in stats["devices"]), expected, 0.001 + expected / 1000)
        return by_name(stats["kinds"])

    def twin(self, name, *replacements):
        text = (MADE / name).read_text()
        for old, new in replacements:
            self.assertIn(old, text)
            text = text.replace(old, new)
        return self.write(f"twin/{name}", text)

    def test_waits_are_no_work(self):
        for path, useful_ms, culprit in [
            (MADE / "python-lock.json", 288, "read_tile"),
            (self.twin("python-lock.json", ("/usr/lib/python3.12/", "C:\\\\Python (x86)\\\\Lib\\\\"), ("_thread.lock", "_thread.RLock")), 288, "read_tile"),
            (MADE / "python-queue.json", 144, "parse_record"),
            (MADE / "python-select.json", 128, "render_page"),
            (self.twin("python-select.json", ("select.epoll", "select.poll")), 128, "render_page"),
            (MADE / "python-sleep.json", 260, "retry_upload"),
            (MADE / "torch-stack-waits.json", 100, None),
            (MADE / "go-waits.json", 150, "main.readBatch"),
            (self.twin("go-waits.json", ("chan receive", "IO wait"), ("runtime.gopark", "net.read"), ("semacquire", "sync.WaitGroup.Wait")), 150, None),
        ]:
            with self.subTest(path):
                self.near(self.json("stats", path)["useful_ns"], useful_ms)
                if culprit:
                    self.first(path, culprit)

    def test_a_users_own_get_and_wait_stay_work(self):
        kinds = self.json("stats", self.chrome([("Queue.get (/app/jobs.py:3)", 1, 0, 5), ("jobs.py(9): wait", 1, 5, 9)]))["kinds"]
        self.assertEqual({kind["class"] for kind in kinds}, {"work"})

    def test_sharing_gains_no_more_than_the_others_idle(self):
        self.first(MADE / "serial-beside-work.json", "merge_results", 52.5)

    def test_cycles_are_one_process_with_a_pause(self):
        for i, path in enumerate(sorted((MADE / "cycles-in-files").iterdir(), reverse=True)):
            self.write(f"renamed/iteration_{i}/trace.json", path.read_bytes())
        for path in MADE / "cycles-in-files", MADE / "cycles-in-one-file.json", self.tmp / "renamed":
            self.devices(path, 1, 60)
            self.near(self.json("stats", path)["unrecorded_ns"], 2000)
            self.first(path, "load_batch", 36)

    def test_processes_of_one_pid_that_run_together_stay_apart(self):
        for name in "ab":
            self.write(f"pods/{name}.json", min((MADE / "cycles-in-files").iterdir()).read_bytes())
        self.devices("pods", 2, 60)

    def test_merged_ranks(self):
        for path in MADE / "merged-ranks.json", self.twin("merged-ranks.json", ("] ", "-DP00] ")):
            stats = self.json("stats", path)
            self.assertEqual([(device["rank"], device["launches"]) for device in stats["devices"]], [(0, 8), (1, 8)])
            self.assertNotIn("are not here", str(stats["notes"]))
            self.near(stats["useful_ns"], 64, 0.3)
            self.first(path, "moe_expert_gemm", 8)

    def test_folders(self):
        for name, kind, count in ("jax-two-copies", "dot_general.1", 3), ("jax-log-folder", "dot_general.1", 3), ("rank-subfolders", "ampere_sgemm_128x64_nn", 6):
            self.assertEqual(by_name(self.json("stats", MADE / name)["kinds"])[kind]["count"], count)
        for date in "2026_01_01", "2026_01_02":
            shutil.copytree(MADE / "jax-two-copies", self.tmp / "log/plugins/profile" / date)
        stats = self.json("stats", "log")
        self.assertEqual(by_name(stats["kinds"])["dot_general.1"]["count"], 3)
        self.assertIn("last of 2 profiles, 2026_01_02", str(stats["notes"]))
        self.write("project/lib/package.json", '{"name": "lib"}')
        self.refused("holds no trace", "stats", "project")

    def test_kernels_that_communicate(self):
        for name, count, compute, communication, gain in [
            ("custom-all-reduce", 2, 52, 22.4, 10),
            ("symmetric-all-reduce", 2, 33, 17.4, 7.5),
            ("nccl-symmetric", 2, 33, 10.8, 4.5),
            ("deepep.json", 1, 14, 12, None),
            ("nvshmem.json", 1, 14, 8, None),
        ]:
            self.devices(MADE / name, count, compute, communication)
            if gain:
                self.first(MADE / name, "fused_moe_kernel", gain)
        self.devices(self.twin("deepep.json", ("intranode", "internode_ll")), 1, 14, 12)
        self.devices(self.twin("custom-all-reduce/rank0.json", ("vllm::", "sglang::"), ("1stage", "2stage")), 1, 16, 21.2)

    def test_graph_replays(self):
        for path in MADE / "graph-no-id.json", self.twin("graph-no-id.json", ("cuda", "hip"), ("hip_runtime", "cuda_runtime")):
            self.near(by_name(self.json("stats", path)["annotations"])["decode"]["device_ns"], 37)
        result = self.json("explain", MADE / "graph-unrecorded.json")
        self.assertIn("no recorded work", str(result["notes"]))
        self.assertLess(max(cause["gain_ns"] for cause in result["causes"]), MS)

    def test_compare_joins_kinds_as_a_person_would(self):
        for name, culprit in ("renumbered-kernels", "triton_per_fused_softmax"), ("retuned-kernels", "embedding_bag_kernel"), ("moved-lines", "tokenize"):
            result = self.json("compare", MADE / name / "old.json", MADE / name / "new.json")
            self.assertIn(culprit, result["kinds"][0]["name"])
            self.near(result["kinds"][0]["path_change_ns"], 3.2)
            self.assertEqual((result["added"], result["removed"]), ([], []))
        other = self.twin("retuned-kernels/new.json", ("ampere_sgemm_128x128_nn", "cutlass::Kernel2"))
        kind = by_name(self.json("compare", MADE / "retuned-kernels/old.json", other)["kinds"])["cutlass::Kernel2"]
        self.assertEqual((kind["status"], kind["old_name"]), ("renamed", "ampere_sgemm_128x64_nn"))

    def test_shifted_numbers_are_paired_in_order_and_a_new_one_is_added(self):
        old = self.chrome([("k_1", 1, 0, 10), ("k_2", 1, 10, 40), ("stage_1", 1, 40, 50)]).rename(self.tmp / "old.json")
        new = self.chrome([("k_2", 1, 0, 10), ("k_3", 1, 10, 40), ("stage_1", 1, 40, 50), ("stage_2", 1, 50, 60)])
        kinds = self.json("compare", old, new)["kinds"]
        self.assertEqual({kind["name"]: kind["old_name"] for kind in kinds}, {"k_2": "k_1", "k_3": "k_2", "stage_1": "stage_1", "stage_2": None})

    def test_other_devices(self):
        self.assertNotIn("jit_update(4711)", self.devices(MADE / "xla-tpu.json", 2, 56, 12))
        self.devices(self.twin("xla-tpu.json", ("TPU", "NEURON"), ("XLA Ops", "Engine")), 2, 56, 12)
        self.devices(MADE / "xla-gpu.json", 1, 22, 4.8, 1.6)
        for path in MADE / "tensorflow-timeline.json", self.twin("tensorflow-timeline.json", ("device:GPU", "gpu")):
            self.near(self.devices(path, 1, 12, 0, 0.7)["MatMul"]["total_ns"], 10.05, 0.001)
        self.devices(MADE / "mtia.json", 1, 30, 0, 2.5)
        self.first(MADE / "mtia.json", "prepare_inputs", 15)
        self.devices(self.twin("xpu.json", ("XPU 0", "NPU 0"), ('"kernel"', '"npu_task"')), 1, 32, 0, 2.4)
        self.near(self.json("stats", MADE / "xpu.json")["useful_ns"], 52)
        self.first(MADE / "xpu.json", "load_batch", 20)

    def test_v8s_samples(self):
        for name, lane in ("devtools-samples.json", "CrRendererMain"), ("node.cpuprofile", "JavaScript"):
            kind = by_name(self.json("stats", MADE / name, "--lanes", lane, "--strict")["kinds"])["layoutRows"]
            self.assertEqual((kind["total_ns"], kind["samples"], kind["count"]), (120 * MS, 120, None))
        trace = json.loads((MADE / "devtools-samples.json").read_text())
        trace["traceEvents"].reverse()
        self.assertEqual(self.json("tree", self.write("reversed.json", json.dumps(trace)))["nodes"], self.json("tree", MADE / "devtools-samples.json")["nodes"])

    def test_a_damaged_v8_profile(self):
        text = (MADE / "node.cpuprofile").read_text()
        self.warns("cut short", self.json("stats", self.write("cut", text[:-100])))
        self.refused("before the times", "stats", self.write("cut", text[: text.index("timeDeltas")]))
        profile = json.loads(text)
        profile["nodes"][-1]["children"] = [1]
        profile["samples"][0] = 99
        self.warns("left out: 1", self.json("stats", self.write("circle", json.dumps(profile))))

    def test_async_spans_nest_by_their_id(self):
        for options in [], ["--lanes", "."]:
            nodes = {tuple(node["path"]): node["total_ns"] / MS for node in self.json("tree", MADE / "nested-async.json", *options)["nodes"]}
            self.assertEqual(nodes, {("request",): 27, ("request", "query"): 18, ("request", "render"): 6})

    def test_rocprofv3s_json_is_named(self):
        self.refused("--output-format rocpd", "stats", MADE / "rocprofv3_results.json")

    def test_memory_has_curves_and_peaks(self):
        def allocation(ts, device, allocated, reserved):
            args = {"Device Type": device, "Device Id": 2 * device - 1, "Total Allocated": allocated, "Total Reserved": reserved}
            return dict(ph="i", name="[memory]", cat="cpu_instant_event", pid=1, tid=1, ts=ts, args=args)

        operators = [dict(ph="X", cat="cpu_op", name=name, pid=1, tid=1, ts=ts, dur=dur) for name, ts, dur in (("linear", 1, 50), ("addmm", 20, 20), ("relu", 60, 9))]
        path = self.chrome([], [*operators, allocation(5, 1, 100, 512), allocation(30, 1, 700, 1024), allocation(45, 1, 50, 1024), allocation(62, 0, 9, 0)])
        self.call("pack", path, "-o", "run.lanes")
        for source in path, "run.lanes":
            rows = {row["name"]: (row["peak_bytes"], row["last_bytes"], row["operators"]) for row in self.json("stats", source)["memory"]}
            self.assertEqual(rows, {"GPU 1 allocated": (700, 50, ["linear", "addmm"]), "GPU 1 reserved": (1024, 1024, ["linear", "addmm"]), "CPU allocated": (9, 9, ["relu"])})
        self.assertEqual(self.json("stats", path, "--from", "50us")["memory"][0]["peak_bytes"], 50)

    def test_a_pools_handler_waits_and_a_thread_that_only_waits_is_not_called_busy(self):
        path = self.threads([("work (/a.py:1)", 0, 100)], [("Pool._handle_tasks (/lib/multiprocessing/pool.py:527)", 0, 100)])
        self.assertEqual(self.json("stats", path)["useful_ns"], 100 * MS)
        self.assertNotIn("are busy", " ".join(self.call("explain", path).stdout.split()))

    def test_a_second_profile_in_one_file_is_not_dropped_in_silence(self):
        text = (MADE / "node.cpuprofile").read_text()
        self.warns("what follows the profile", self.json("stats", self.write("a.cpuprofile", text + text)))
        self.assertEqual(self.json("stats", self.write("a.cpuprofile", text + "\r\n"))["warnings"], [])

    def test_steps_on_the_path_are_joined_whatever_their_numbers(self):
        for name, number in ("old", 2), ("new", 8):
            self.chrome([], [dict(ph="X", cat="user_annotation", name=f"ProfilerStep#{number}", pid=1, tid=1, ts=0, dur=100 * number)]).rename(self.tmp / name)
        result = self.json("compare", "old", "new")
        self.assertEqual((result["added"], result["removed"]), ([], []))

    def test_totals_by_an_argument(self):
        spans = [("mm", 0, 10, [[8, 8]]), ("mm", 10, 30, [[64, 8]]), ("add", 40, 5, [[8, 8]])]
        path = self.chrome([("other", 1, 50, 60)], [dict(ph="X", name=n, pid=1, tid=1, ts=ts, dur=dur, args={"Input Dims": dims}) for n, ts, dur, dims in spans])

        def values(*options):
            return [(row["value"].replace(" ", ""), row["count"], row["total_ns"]) for row in self.json("stats", path, "--by-arg", "input_dims", *options)["values"]]

        self.assertEqual(values(), [("[[64,8]]", 1, 30000), ("[[8,8]]", 2, 15000)])
        self.assertEqual(values("--kinds", "mm", "--to", "15us"), [("[[8,8]]", 1, 10000), ("[[64,8]]", 1, 5000)])
        self.assertEqual(self.call("stats", path, "--by-arg", "Input Dims", "--csv").stdout.splitlines()[0], "value,count,total_ns,kind")
        self.warns("no interval has", self.json("stats", path, "--by-arg", "absent"))

    def test_published_traces(self):
        if not SHARED.is_dir():
            self.skipTest("the shared samples are absent")
        self.devices(PUBLIC / "kineto-two-cycles", 1, 1189, 0, 37.44)
        self.assertEqual(self.json("explain", PUBLIC / "kineto-two-cycles")["causes"][0]["type"], "granularity")
        self.devices(PUBLIC / "vllm-b200-eager.json.gz", 1, 8.652, 2.142, 0.803)
        self.devices(PUBLIC / "mtia-inference.json.gz", 1, 414.1, 0, 7.577)
        self.devices(PUBLIC / "cupti-ranges.json.gz", 1, 9350)
        self.devices(PUBLIC / "bert-mi300.json.gz", 1, 0.388, 0, 0.002)
        self.assertEqual(self.devices(PUBLIC / "tensorflow-step.json.gz", 1, 0.698, 0, 0.059)["MatMul"]["count"], 18)
        result = self.json("compare", PUBLIC / "bert-h100.json.gz", PUBLIC / "bert-mi300.json.gz")
        self.assertNotIn("): step", str([result["added"], result["removed"], result["summary"]]))
        self.assertLess(self.json("stats", PUBLIC / "viztracer-threads.json.gz")["useful_ns"], 7.405 * MS)
        self.near(self.json("stats", PUBLIC / "fgtrace.json")["useful_ns"], 407.3)
        self.near(by_name(self.json("stats", PUBLIC / "devtools-116.json.gz")["kinds"])["gamma"]["total_ns"], 8.59, 0.01)
        self.assertEqual(max(self.json("stats", PUBLIC / "simple.cpuprofile")["kinds"], key=lambda kind: kind["self_ns"])["name"], "d")
