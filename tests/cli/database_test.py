"""Nsight Systems' SQLite exports and ROCm's rocpd."""

import gzip
import json
import os
import sqlite3
from contextlib import closing

from support import SHARED, Case, by_name

MS = 10**6
PID = 77 << 24
TID = PID + 78
STRINGS = ["cudaLaunchKernel_v7000", "cudaDeviceSynchronize", "saxpy", "void saxpy<float>(int)", "MPI_Send", "MPI_Recv", "TOKEN=hunter2"]
LAUNCH, SYNC, KERNEL, FULL_NAME, SEND, RECEIVE, SECRET = range(7)


def nsys(rounds=3):
    """Each round of 10 ms launches a kernel of 8 ms and waits for it."""
    starts = [(i * 10 * MS, 2 * i + 1) for i in range(rounds)]
    place = dict(globalPid=PID, deviceId=0, streamId=7)
    return {
        "StringIds": [dict(id=i, value=value) for i, value in enumerate(STRINGS)],
        "CUPTI_ACTIVITY_KIND_RUNTIME": [
            dict(start=t + a * MS, end=t + b * MS, globalTid=TID, correlationId=n + name, nameId=name)
            for t, n in starts
            for a, b, name in ((0, 1, LAUNCH), (1, 9, SYNC))
        ],
        "CUPTI_ACTIVITY_KIND_KERNEL": [
            dict(start=t + MS, end=t + 9 * MS, correlationId=n, shortName=KERNEL, demangledName=FULL_NAME, **place) for t, n in starts
        ],
        "NVTX_EVENTS": [dict(start=t, end=t + 10 * MS, globalTid=TID, eventType=59, text=f"aten::mm, op_id = {n}") for t, n in starts],
        "TARGET_INFO_SYSTEM_ENV": [dict(name="environment", value=STRINGS[SECRET])],
    }


def rank(number, date_ns, call, start_ms, end_ms):
    return {
        "StringIds": nsys()["StringIds"],
        "TARGET_INFO_SESSION_START_TIME": [dict(utcEpochNs=10**18 + date_ns)],
        "MPI_RANKS": [dict(globalTid=TID, rank=number)],
        "NVTX_EVENTS": [dict(start=0, end=start_ms * MS, globalTid=TID, eventType=59, text=f"work{number}")],
        "MPI_P2P_EVENTS": [dict(start=start_ms * MS, end=end_ms * MS, globalTid=TID, textId=call, remoteRank=1 - number, tag=4, size=800)],
    }


def rocpd(suffix="_0000_aa"):
    sizes = {f"{size}_size_{axis}": 8 for size in ("grid", "workgroup") for axis in "xyz"}
    tables = {
        "metadata": [dict(id=1, tag="schema_version", value="3")],
        "string": [dict(id=i, string=name) for i, name in enumerate(["hipLaunchKernel", "roctxThreadRangeA", "MEMORY_COPY_HOST_TO_DEVICE"])],
        "info_process": [dict(id=1, pid=500, start=1, command="/bin/app --token hunter2", environment=STRINGS[SECRET])],
        "info_thread": [dict(id=1, pid=1, tid=501, name=None)],
        "info_agent": [dict(id=1, type="CPU", type_index=0), dict(id=2, type="GPU", type_index=3)],
        "info_kernel_symbol": [dict(id=9, display_name="gemm", kernel_name="_Z4gemm")],
        "event": [dict(id=i, stack_id=n, extdata=text) for i, (n, text) in enumerate([(5, "{}"), (6, '{"message": "step"}'), (5, "{}")])],
        "region": [dict(id=i, pid=1, tid=1, start=MS, end=end * MS, name_id=i, event_id=i) for i, end in enumerate((2, 20))],
        "kernel_dispatch": [dict(id=1, pid=1, agent_id=2, queue_id=1, stream_id=0, kernel_id=9, start=3 * MS, end=10 * MS, event_id=2, **sizes)],
        "memory_copy": [dict(id=1, pid=1, dst_agent_id=2, src_agent_id=1, stream_id=0, name_id=2, size=64, start=11 * MS, end=13 * MS, event_id=None)],
    }
    return {f"rocpd_{name}{suffix}": rows for name, rows in tables.items()}


class Databases(Case):
    def database(self, tables, name="run.sqlite", script=""):
        path = self.write(name, b"")
        with closing(sqlite3.connect(path)) as connection, connection:
            for table, rows in tables.items():
                connection.execute(f"CREATE TABLE {table}({', '.join(map(json.dumps, rows[0]))})")
                connection.executemany(f"INSERT INTO {table} VALUES ({', '.join(':' + key for key in rows[0])})", rows)
            connection.executescript(script)
        return path

    def totals(self, stats):
        return {kind["name"]: (kind["count"], kind["total_ns"] / MS) for kind in stats["kinds"]}

    def test_launches_and_waits_tie_the_host_to_the_device(self):
        path = self.database(nsys())
        stats = self.json("stats", path)
        self.assertEqual(self.totals(stats), {"aten::mm": (3, 30), "saxpy": (3, 24), "cudaDeviceSynchronize": (3, 24), "cudaLaunchKernel": (3, 3)})
        self.assertEqual((stats["format"], stats["devices"][0]["launches"], stats["warnings"]), ("nsys", 3, []))
        self.assertEqual(self.gain(path, "--faster", "saxpy=2"), 12 * MS)

    def test_the_files_of_ranks_are_one_run_on_one_clock(self):
        self.database(rank(0, 0, SEND, 30, 31), "run/a.sqlite")
        self.database(rank(1, 5 * MS, RECEIVE, 5, 27), "run/b.sqlite")
        self.assertEqual(self.json("stats", "run")["extent_ns"], 32 * MS)
        self.assertEqual(self.json("messages", "run")["matched"], 1)
        self.assertEqual(self.gain("run", "--faster", "work0=2"), 15 * MS)

    def test_rocpd_and_its_merged_form(self):
        stats = self.json("stats", self.database(rocpd(), "a.db"))
        self.assertEqual(self.totals(stats), {"step": (1, 19), "gemm": (1, 7), "MEMORY_COPY_HOST_TO_DEVICE": (1, 2), "hipLaunchKernel": (1, 1)})
        self.assertEqual([(device["name"], device["launches"], device["memory_ns"]) for device in stats["devices"]], [("GPU 3", 1, 2 * MS)])
        merged = self.json("stats", self.database({**rocpd(), **rocpd("_0001_bb")}, "b.db"))
        self.assertEqual((merged["format"], len(merged["devices"]), self.totals(merged)["gemm"]), ("rocpd", 2, (2, 14)))

    def test_compressed_piped_renamed_and_packed_give_the_same_and_keep_no_secret(self):
        for tables in nsys(), rocpd():
            path = self.database(tables, "a b?%.db")
            whole, expected = path.read_bytes(), self.json("stats", path)["kinds"]
            self.call("pack", path, "-o", "a.lanes")
            for twin in self.write("b.gz", gzip.compress(whole)), self.write("report", whole), "a.lanes", "-":
                self.assertEqual(self.json("stats", twin, input=whole)["kinds"], expected)
            self.call("export", path, "-o", "out.json")
            self.assertNotIn("hunter2", (self.tmp / "out.json").read_text())
            self.assertEqual((path.read_bytes(), list(self.tmp.glob("a b*"))), (whole, [path]))

    def test_a_files_views_and_generated_columns_do_not_run(self):
        endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i start, i \"end\", i globalTid, i nameId FROM n"
        generated = "ALTER TABLE NVTX_EVENTS ADD COLUMN textId AS (length(printf('%.*c', 1000000000, 'x')))"
        expected = self.json("stats", self.database(nsys()))["kinds"]
        self.assertEqual(self.json("stats", self.database(nsys(), script=f"CREATE VIEW OSRT_API AS {endless}; {generated}"))["kinds"], expected)

    def test_a_cut_file_gives_its_first_rows(self):
        whole = self.database(nsys(3000)).read_bytes()
        stats = self.json("stats", self.write("cut.sqlite", whole[: len(whole) // 5]))
        self.warns("table CUPTI_ACTIVITY_KIND_RUNTIME: row", stats)
        self.assertTrue(stats["incomplete"] and 500 < self.totals(stats)["cudaLaunchKernel"][0] < 3000)

    def test_a_large_table_with_a_gap_or_a_cut_reads_on_all_cores_as_on_one(self):
        script = "DELETE FROM CUPTI_ACTIVITY_KIND_KERNEL WHERE rowid = 5000; CREATE TABLE ballast AS SELECT zeroblob(9000000)"
        whole = self.database(nsys(9000), script=script).read_bytes()
        self.assertEqual(self.totals(self.json("stats", "run.sqlite"))["saxpy"], (8999, 8 * 8999))
        for path in "run.sqlite", self.write("hole.sqlite", whole[:300_000] + bytes(8192) + whole[308_192:]):
            one_core = self.json("stats", path, preexec_fn=lambda: os.sched_setaffinity(0, {min(os.sched_getaffinity(0))}))
            self.assertEqual((self.json("stats", path), one_core["incomplete"]), (one_core, path != "run.sqlite"))

    def test_rows_without_a_time_are_counted(self):
        script = "UPDATE CUPTI_ACTIVITY_KIND_KERNEL SET \"end\" = 'x' WHERE rowid = 1"
        self.warns("left out: 1", self.json("stats", self.database(nsys(), script=script)))

    def test_other_files_are_named(self):
        self.refused("nsys export --type sqlite", "stats", self.write("a.nsys-rep", b"NVIDIA Tegra Profiler Report 1\0\1"))
        self.refused("nvprof's database", "stats", self.database({"StringTable": [dict(value="a")]}))
        self.refused("neither an export", "stats", self.database({"people": [dict(value="a")]}))

    def test_real_files_give_the_figures_of_sql(self):
        if not SHARED.is_dir():
            self.skipTest("the shared samples are absent")
        for path in self.each(SHARED / "public", "nsys/*.zst") + self.each(SHARED / "public", "rocpd/*.zst"):
            expected, stats = json.loads(path.with_name(path.name + ".expected.json").read_text()), self.json("stats", path)
            kinds = by_name(stats["kinds"])
            self.assertEqual((stats["extent_ns"], stats["warnings"]), (expected["extent_ns"], []), path)
            for name, kind in expected["kinds"].items():
                self.assertEqual((kinds[name]["count"], kinds[name]["total_ns"]), (kind["count"], kind["total_ns"]), name)
            self.assertCountEqual([device["span_ns"] - device["idle_ns"] for device in stats["devices"]], expected["gpu_busy_ns"].values())
            self.assertGreaterEqual(sum(device["launches"] or 0 for device in stats["devices"]), expected["kernels_with_launch"])
