"""No result depends on the order of a file's events, on the numbers of its threads, or on how many cores read it."""

import json
import os
import random

from support import DATA, POOL, Case

COMMANDS = "stats", "list --args", "tree", "buckets", "messages", "balance", "explain", "path", "whatif --faster solve|addmm=2"


def program(dice):
    """Two processes of three threads. In each round they solve, pass a message on, and meet."""
    events, now = [], 1000
    for step in range(250):
        ends = [now + dice.randrange(200, 900) * 7 + thread for thread in range(6)]
        for thread, end in enumerate(ends):
            event = lambda ph, name, ts, **more: events.append({"ph": ph, "name": name, "pid": 1 + thread // 3, "tid": 10 + thread, "ts": ts, **more})
            event("B", "solve", now + thread, args={"step": step})
            event("X", f"part {dice.randrange(5)}", now + 10, dur=dice.randrange(1, 1000), args={"n": dice.randrange(99)})
            event("E", "solve", end)
            event("X", "MPI_Barrier", end + 1, dur=max(ends) + 9 - end)
            event("s", "halo", now + 20, cat="m", id=6 * step + thread)
            event("f", "halo", end - 5, cat="m", id=6 * step + (thread + 3) % 6, bp="e")
            event("C", f"load {thread}", end, args={"value": dice.randrange(50)})
            event("i", "mark", now + 30)
        now = max(ends) + 20
    return events + [{"ph": "M", "name": "thread_name", "pid": 1 + n // 3, "tid": 10 + n, "args": {"name": f"worker {n}"}} for n in range(6)]


def ties():
    """Five threads of one name in two processes, all with text for ids. All take equally long, and one is renamed."""
    events = []
    for thread in range(5):
        ids = {"pid": f"rank {9 + thread // 3}", "tid": f"t{8 + thread}"}
        events += [{"ph": "M", "name": "thread_name", **ids, "args": {"name": "worker"}}, {"ph": "M", "name": "thread_sort_index", **ids, "args": {"sort_index": 1}}]
        for step in range(20):
            now, slow = 1000 * step + 10, step % 5 == thread
            events += [{"ph": "X", "name": "solve", **ids, "ts": now, "dur": 900 if slow else 300}, {"ph": "X", "name": "MPI_Barrier", **ids, "ts": now + (900 if slow else 300), "dur": 50 if slow else 650}]
            events += [{"ph": ph, "name": "ab"[step % 2], "cat": "m", "id": step, **ids, "ts": now + 9 * thread, "bp": "e"} for ph, own in (("s", 0), ("f", 4)) if own == thread]
    return events + [{"ph": "M", "name": "thread_name", **ids, "ts": 5, "args": {"name": "renamed"}}]


def unordered(value):
    """Lanes are listed by their ids, and the last bits of a mean depend on that order."""
    if isinstance(value, float):
        return float(f"{value:.12g}")
    if isinstance(value, dict):
        return {key: unordered(item) for key, item in value.items()}
    return sorted(map(unordered, value), key=json.dumps) if isinstance(value, list) else value


class Order(Case):
    def results(self, path, cores):
        confine = lambda: os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])
        return {command: self.json(*command.split(), path, preexec_fn=confine) for command in self.commands}

    def assert_same_results(self, write, versions, seen=lambda value: value):
        expected = self.results(write(versions[0]), 1)
        for number, version in enumerate(versions[1:]):
            for command, got in self.results(write(version), 64 >> 6 * (number % 2)).items():
                with self.subTest(command=command, version=number + 1):
                    self.assertEqual([key for key in got if seen(got[key]) != seen(expected[command][key])], [])

    def test_chrome_events_in_any_order_with_any_thread_ids(self):
        self.commands, dice = COMMANDS, random.Random(1)
        events = program(dice)
        write = lambda version: self.write("a.json", json.dumps(version))
        shuffled, tids = dice.sample(events, len(events)), dict(zip(range(10, 16), dice.sample(range(100, 9999), 6)))
        self.assert_same_results(write, [events, events, shuffled])
        self.assert_same_results(write, [events, [{**event, "tid": tids[event["tid"]]} for event in shuffled]], unordered)

    def test_ties_and_ids_of_text_in_any_order(self):
        self.commands, dice, events = COMMANDS, random.Random(4), ties()
        self.assert_same_results(lambda version: self.write("a.json", json.dumps(version)), [events, events[::-1], dice.sample(events, len(events))])
        names = [lane["name"] for lane in self.json("stats", "a.json")["lanes"]]
        self.assertEqual(names, ["rank 9, worker", "rank 9, worker #2", "rank 9, worker #3", "rank 10, worker", "renamed"])

    def test_processes_that_end_together_leave_their_cores_in_one_order(self):
        self.commands = ["balance"]
        events = [{"ph": "X", "name": "work", "pid": pid, "tid": 1, "ts": ts, "dur": dur} for pid, ts, dur in ((1, 0, 50), (2, 10, 40), (3, 60, 30))]
        self.assert_same_results(lambda version: self.write("a.json", json.dumps(version)), [events, events[::-1]])

    def test_threads_that_ask_for_a_lock_together_get_it_in_one_order(self):
        self.commands, trace = ["explain"], json.loads((DATA / "faults/producers/python-lock.json").read_text())
        dice, tids = random.Random(0), sorted({event.get("tid", 0) for event in trace["traceEvents"]})
        orders = [dice.sample(tids, len(tids)) for _ in range(12)]
        versions = [sorted(trace["traceEvents"], key=lambda event: order.index(event.get("tid", 0))) for order in orders]
        self.assert_same_results(lambda version: self.write("a.json", json.dumps({**trace, "traceEvents": version})), versions)

    def test_a_pytorch_trace_in_any_order(self):
        self.commands, dice = COMMANDS[:-1], random.Random(2)
        trace = json.loads((DATA / "pytorch/simulated/rank0.json").read_text())
        events = trace["traceEvents"]
        write = lambda version: self.write("a.json", json.dumps({**trace, "traceEvents": version}))
        self.assert_same_results(write, [events, events[::-1], dice.sample(events, len(events))])

    def test_a_launch_counts_once_though_its_flow_comes_first(self):
        span = lambda name, category, tid, ts: {"ph": "X", "name": name, "cat": category, "pid": tid, "tid": tid, "ts": ts, "dur": 5, "args": {"correlation": 1}}
        flow = lambda ph, tid, ts: {"ph": ph, "name": "ac2g", "cat": "ac2g", "pid": tid, "tid": tid, "ts": ts, "id": 1, "bp": "e"}
        events = [flow("s", 9, 10), flow("f", 0, 20), span("cudaLaunchKernel", "cuda_runtime", 9, 10), span("gemm", "kernel", 0, 20)]
        self.assertEqual(self.json("stats", self.write("a.json", json.dumps(events)))["devices"][0]["launches"], 1)

    def test_threadpool_rows_in_any_order(self):
        self.commands, dice = COMMANDS[:-1], random.Random(3)
        lines = POOL.read_bytes().splitlines(keepends=True)
        header, rows = lines[:2], lines[2:]
        self.assert_same_results(lambda version: self.write("a.dat", b"".join(header + version)), [rows, rows[::-1], dice.sample(rows, len(rows))])
