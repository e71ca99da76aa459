"""laneview-mpi against laneview, under Open MPI on this machine and between hosts made of namespaces."""

import gzip
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from support import BUILD, DATA, LANEVIEW, POOL, RANKS, ROOT, Case

# Shared memory alone, which also spares each start the search for a network. Open MPI never frees all it has.
SETTINGS = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader", "ASAN_OPTIONS": "exitcode=97:detect_leaks=0"}
REPORTS = ["stats --json", "list --args --json", "messages --json", "explain --json", "export"]


class Loaders(Case):
    def mpirun(self, ranks, *arguments, status=0):
        """Returns the program's own lines of standard error."""
        launch = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--mca", "odls_base_sigkill_timeout", "0", "-n", ranks]
        command = [*launch, Path(self.program).with_name("laneview-mpi"), *arguments]
        result = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=120, cwd=self.tmp, env=os.environ | SETTINGS, stdin=subprocess.DEVNULL)
        self.assertEqual(result.returncode, status, result.stderr)
        return [line for line in result.stderr.splitlines() if line.startswith("laneview")]

    def reports(self):
        runs = (subprocess.run([LANEVIEW, *report.split(), "x.lanes"], capture_output=True, text=True, cwd=self.tmp) for report in REPORTS)
        return [(run.returncode, run.stdout) for run in runs]

    def assert_packs_alike(self, source, *counts):
        said = self.call("pack", source, "-o", "x.lanes").stderr.splitlines()
        expected = self.reports()
        self.assertEqual(expected[0][0], 0)
        for ranks in counts:
            (self.tmp / "x.lanes").unlink()
            self.assertEqual(self.mpirun(ranks, "pack", source, "-o", "x.lanes"), said)
            for report, got, wanted in zip(REPORTS, self.reports(), expected):
                self.assertTrue(got == wanted, f"{report} differs with {ranks} ranks on {source}")
        return said

    def generated_run(self):
        (self.tmp / "run").mkdir()
        subprocess.run([BUILD / "generate", "run", "11", "300", self.tmp / "run"], check=True)
        return self.tmp / "run"

    def test_a_swift_run(self):
        self.assert_packs_alike(self.generated_run(), 1, 2, 3, 7)
        self.assertTrue(self.json("messages", "x.lanes")["pairs"])
        self.assert_packs_alike(RANKS, 3)

    def test_ranks_divide_the_graph_of_a_swift_step(self):
        run = self.generated_run()
        self.call("explain", run, "-o", "alone.json")
        self.mpirun(3, "explain", run, "-o", "divided.json")
        self.assertEqual((self.tmp / "divided.json").read_text(), (self.tmp / "alone.json").read_text())
        self.assertTrue(json.loads((self.tmp / "alone.json").read_text())["causes"])

    def test_an_otf2_archive(self):
        self.needs_otf2()
        self.assert_packs_alike(DATA / "otf2/halo-ring", 2, 3, 7)

    def test_a_folder_of_chrome_traces(self):
        self.assert_packs_alike(DATA / "pytorch/simulated", 2, 3)
        for rank in range(9):
            events = [dict(ph="X", name=f"work {rank % 4}", ts=rank, dur=50, args={f"k{rank}": rank}), dict(ph="s", id=rank, ts=20), dict(ph="f", bp="e", id=(rank + 1) % 9, ts=30)]
            self.write(f"traces/{rank}.json", json.dumps([dict(event, pid=rank, tid=1) for event in events]))
        self.assert_packs_alike("traces", 7)
        self.assertIn("is an input", str(self.mpirun(3, "stats", "traces", "-o", "traces/8.json", status=1)))

    def test_compressed_unsorted_and_damaged_files_give_the_same_warnings(self):
        run = self.generated_run()
        (tasks,) = run.glob("thread_info*")
        lines = tasks.read_bytes().splitlines(keepends=True)
        for at in 40, len(lines) // 2, len(lines) - 9:
            lines[at] = b"not a row\n"
        lines.append(lines.pop(50))
        tasks.write_bytes(b"".join(lines)[:-5])
        report = sorted(run.glob("mpiuse*"))[4]
        report.write_bytes(report.read_bytes()[:700])
        self.assertGreater(len(self.assert_packs_alike(run, 3)), 3)
        tasks.write_bytes(gzip.compress(b"".join(lines)))
        self.assert_packs_alike(run, 2)

    def test_a_rank_without_a_header_takes_the_same_tick_rate(self):
        lines = []
        for rank in range(4):
            lines += [f"{rank} 0 0 0 0 1000 9000 0 0 0 0 0 {10**9 + rank * 10**8}"] * (rank % 2) + [f"{rank} 0 1 0 0 2000 5000 1 0 0 0 0 -1"]
        self.assertTrue(self.assert_packs_alike(self.write("thread_info_MPI-step1.dat", "\n".join(lines) + "\n"), 2))
        self.assertEqual(len(self.json("list", "x.lanes")["intervals"]), 3)

    def test_a_failure_ends_all_with_one_message_and_no_file(self):
        run = Path(shutil.copytree(RANKS, self.tmp / "run"))
        with open(run / "mpiuse_report-rank1-step5.dat", "a") as report:
            report.write("not a row\n")
        for words, status, arguments in (
            ("--strict", 1, ["pack", run, "--strict", "-o", "x.lanes"]),
            ("absent/x.lanes", 1, ["pack", run, "-o", "absent/x.lanes"]),
            ("laneview pack", 1, ["pack", DATA / "ghc/overlap.eventlog", "-o", "x.lanes"]),
            ("its commands are pack", 2, ["list", POOL]),
        ):
            errors = [line for line in self.mpirun(3, *arguments, status=status) if "error:" in line]
            self.assertEqual([words in line for line in errors], [True], errors)
            self.assertEqual(list(self.tmp.iterdir()), [run])


class Hosts(Case):
    """Their process ids are equal, and their clocks are not."""

    def setUp(self):
        super().setUp()
        if str(self.program) != str(LANEVIEW):
            self.skipTest("the hosts run the plain program")
        if subprocess.run([ROOT / "tests/hosts", "true"], capture_output=True, timeout=60).returncode:
            self.skipTest("this machine allows no such namespaces")
        self.preload = "LD_PRELOAD=" + self.shim("other-host")["LD_PRELOAD"]

    def on_hosts(self, *command, first="", second=""):
        settings = {"FIRST_HOST": f"{self.preload} {first}", "SECOND_HOST": f"{self.preload} HOST_AHEAD_MS=700 {second}"}
        result = subprocess.run([ROOT / "tests/hosts", *map(str, command)], capture_output=True, text=True, timeout=120, cwd=self.tmp, env=os.environ | settings, stdin=subprocess.DEVNULL)
        # mpirun says this when its child has reached exec first.
        result.stderr = re.sub(r"(?m)^\[\S+\] plm:rsh: Warning: setpgid\(.*\n", "", result.stderr)
        return result

    def test_reports_are_those_of_one_process_and_a_death_leaves_no_file(self):
        run = shutil.copytree(RANKS, self.tmp / "run")
        with open(run / "mpiuse_report-rank1-step5.dat", "a") as report:
            report.write("not a row\n")
        before = set(self.tmp.iterdir())
        for words in "explain run", "stats run --json --step 5 --kinds e --class send=wait":
            ours, alone = self.on_hosts(BUILD / "laneview-mpi", *words.split()), subprocess.run([LANEVIEW, *words.split()], capture_output=True, text=True, cwd=self.tmp)
            self.assertEqual((ours.returncode, ours.stdout, ours.stderr), (0, alone.stdout, alone.stderr))
        for dying in {"first": "HOST_DIES=1"}, {"second": "HOST_DIES=1"}:
            result = self.on_hosts(BUILD / "laneview-mpi", "pack", "run", "-o", "x.lanes", **dying)
            self.assertEqual((result.returncode, result.stderr.count("signal 9"), result.stderr.count("error:")), (137, 1, 0), result.stderr)
            self.assertEqual(set(self.tmp.iterdir()), before)

    def test_ranks_share_the_time_slices_of_a_long_run(self):
        with open(self.tmp / "ring.json", "wb") as trace:
            subprocess.run([BUILD / "generate", "ring", "16", "22000"], stdout=trace, check=True)
        ours = self.on_hosts(BUILD / "laneview-mpi", "explain", "ring.json", "--json")
        alone = subprocess.run([LANEVIEW, "explain", "ring.json", "--json"], capture_output=True, text=True, cwd=self.tmp)
        self.assertEqual((ours.returncode, ours.stdout, ours.stderr), (0, alone.stdout, alone.stderr))
        cause = json.loads(ours.stdout)["causes"][0]
        mean_us = (600 + sum(100 + rank for rank in range(16) if rank != 7)) / 16
        self.assertEqual((cause["type"], cause["lanes"][0]), ("imbalance", "process 7, thread 7"))
        self.assertAlmostEqual(cause["gain_ns"] / 22000 / 1000, 600 - mean_us, delta=5)

    def test_a_recording_has_both_ranks_on_one_clock(self):
        if not (BUILD / "liblaneview-record.so").exists():
            self.skipTest("the recorder is built on x86-64 alone")
        subprocess.run(["mpicc", "-O2", "-g", "-D_GNU_SOURCE", ROOT / "tests/programs/ranks.c", "-o", self.tmp / "ranks"], check=True)
        result = self.on_hosts(LANEVIEW, "record", "-o", "parts", "--", "./ranks")
        self.assertEqual(result.returncode, 0, result.stderr)
        messages = self.json("messages", "parts")
        self.assertEqual([(pair["count"], pair["bytes"]) for pair in messages["pairs"]], [(4, 400)])
        first, second = messages["clock_offsets_ns"]
        self.assertAlmostEqual((first - second) / 1e6, 700, delta=30)
        self.assertIn("prepare", [cause["kind"] for cause in self.json("explain", "parts")["causes"]])
