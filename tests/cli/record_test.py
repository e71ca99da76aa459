"""laneview record. Where the kernel allows no perf events, both ways of a test are the same."""

import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import time
import unittest

from support import BUILD, DATA, ROOT, Case, by_name

PROGRAMS = ROOT / "tests/programs"
WITH, WITHOUT = {}, {"LANEVIEW_PERF_EVENTS": "0"}
MPI = {"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", "OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader"}
MPIRUN = ["mpirun", "--oversubscribe", "-n", "2"]


def line_of(source, function):
    return next(n for n, line in enumerate(source.read_text().splitlines(), 1) if f" {function}(" in line)


@unittest.skipUnless((BUILD / "liblaneview-record.so").exists(), "the recorder is built on x86-64 alone")
class Recording(Case):
    def build(self, name, *flags, compiler="cc"):
        program = self.tmp / name
        subprocess.run([compiler, "-O2", "-g", "-D_GNU_SOURCE", "-pthread", PROGRAMS / f"{name}.c", "-o", program, *flags], check=True)
        return program

    def record(self, *command, way=WITH, **options):
        return self.call("record", "-o", "run.lanes", "--", *command, env=os.environ | way, **options)

    def kinds(self, path="run.lanes"):
        stats = self.json("stats", path)
        self.assertEqual((stats["warnings"], stats["incomplete"]), ([], False))
        return by_name(stats["kinds"])

    def behaves(self, program, mode, way=WITH, function=None):
        bare = subprocess.run([program, mode], capture_output=True, text=True, env=os.environ | way, start_new_session=True)
        status = 128 - bare.returncode if bare.returncode < 0 else bare.returncode
        self.assertEqual(self.record(program, mode, way=way, status=status, start_new_session=True).stdout, bare.stdout, mode)
        kinds = self.kinds()
        if function:
            self.assertIn(function, kinds, mode)

    def test_functions_have_their_lines_and_waits_their_objects_and_enders(self):
        program = self.build("stages")
        for way in WITH, WITHOUT:
            used_ns = 1000 * int(self.record(program, way=way).stdout)
            stats = self.json("stats", "run.lanes")
            kinds = by_name(stats["kinds"])
            self.assertEqual(stats["format"], "record")
            self.assertLessEqual(stats["cores"], len(os.sched_getaffinity(0)))
            self.assertAlmostEqual(sum(lane["running_ns"] for lane in stats["lanes"]) / used_ns, 1, delta=0.25)
            self.assertEqual(sum(lane["samples"] for lane in stats["lanes"]), sum(kind["samples"] for kind in kinds.values()))
            self.assertGreater(stats["lanes"][0]["blocked_ns"], 100e6)
            nodes = {tuple(node["path"]): node for node in self.json("tree", "run.lanes")["nodes"]}
            for path in ("producer", "hold_lock"), ("producer", "produce", "inlined"):
                for row in kinds[path[-1]], nodes[path]:
                    place = os.path.basename(row["file"]), row["line"], row["count"]
                    self.assertEqual(place, ("stages.c", line_of(PROGRAMS / "stages.c", path[-1]), None))
            waits = str(self.json("list", "run.lanes", "--args", "--kinds", "^(pthread_mutex_lock|sem_wait|read)"))
            for name in "table_lock", "filled", "pipe":
                self.assertIn(name, waits)
            self.assertNotIn("producer", {row["kind"] for row in self.json("list", "run.lanes", "--lanes", "^main$")["intervals"]})
            # The path can reach each of these only through the wait that it ended.
            for function in "hold_lock", "fill", "inlined":
                self.assertGreater(self.json("whatif", "run.lanes", "--faster", f"{function}=100")["gain_ns"], 10e6, (function, way))

    def test_a_sleep_under_a_lock_has_its_own_line_and_names_the_lock(self):
        self.record(self.build("audit"))
        causes = {cause["type"]: cause for cause in self.json("explain", "run.lanes")["causes"]}
        for sort, words in ("sleep", "under a lock"), ("lock", "(journal)"):
            self.assertEqual((causes[sort]["kind"], causes[sort]["line"]), ("clerk", line_of(PROGRAMS / "audit.c", "usleep")))
            self.assertIn(words, causes[sort]["text"])
        self.assertGreater(causes["lock"]["gain_ns"], causes["sleep"]["gain_ns"] / 2)
        compared = by_name(self.json("compare", "run.lanes", "run.lanes")["kinds"])
        self.assertEqual([compared[name]["new_count"] for name in ("clerk", "usleep")], [None, 60])

    def test_children_are_followed_however_they_start(self):
        program = self.build("guest")
        for way in WITH, WITHOUT:
            for mode in "fork", "vfork", "clear", "close", "c11":
                self.behaves(program, mode, way, "in_child")

    def test_a_killed_child_ends_when_it_is_reaped(self):
        self.behaves(self.build("guest"), "reap", WITHOUT, "in_child")
        _, child = self.json("stats", "run.lanes")["lanes"]
        self.assertGreater(child["dead_after_ns"], 30e6)

    def test_a_program_that_is_written_over_keeps_its_own_names(self):
        self.build("guest"), self.build("stages")
        self.record("sh", "-c", "cp guest 'a b' && './a b' errno && sleep 0.2 && cp stages 'a b' && './a b'")
        self.assertTrue({"before_the_end", "hold_lock"} <= set(self.kinds()))
        self.assertIn("a b", {lane["group"] for lane in self.json("stats", "run.lanes")["lanes"]})

    def test_functions_of_one_name_stay_apart(self):
        for name, caller in ("a", "int main(void) { void b(void); b();"), ("b", "void b(void) {"):
            self.write(f"{name}.c", f'#include "{PROGRAMS}/work.h"\nstatic void step(void) {{ WORK(30); }}\n{caller} step(); }}')
        subprocess.run(["cc", "-g", "a.c", "b.c"], cwd=self.tmp, check=True)
        self.record("./a.out")
        self.assertEqual({name: kind["file"] for name, kind in self.kinds().items() if "step" in name}, {"step": "b.c", "step (a.c:2)": "a.c"})

    def test_a_process_that_outlives_the_command_is_noted(self):
        for script, noted in ("sleep 1 >&- 2>&- & sleep 0.1", True), ("sleep 0.01", False):
            self.record("sh", "-c", script)
            self.assertEqual("outlived" in str(self.json("stats", "run.lanes")["notes"]), noted)

    def test_python_functions_nest(self):
        if subprocess.run([sys.executable, "-X", "perf", "-c", "import sys; assert sys.is_stack_trampoline_active()"], capture_output=True).returncode:
            self.skipTest("this Python cannot name its functions")
        script = self.write("app.py", "def inner():\n    sum(range(9000000))\ndef outer():\n    inner()\nouter()")
        self.record(sys.executable, "-X", "perf", script)
        paths = [[name for name in node["path"] if name.startswith("py::")] for node in self.json("tree", "run.lanes")["nodes"]]
        self.assertIn([f"py::{name}:app.py" for name in ("<module>", "outer", "inner")], paths)

    def test_the_program_keeps_its_signals_errno_libraries_and_cancellation(self):
        program = self.build("guest")
        for way in WITH, WITHOUT:
            for mode, function in ("sigprof", "before_the_end"), ("errno", "usleep"), ("cancel", "pthread_cond_wait"), ("dlopen", "loads"):
                self.behaves(program, mode, way, function)
        self.behaves(program, "vfork", {"LD_PRELOAD": "libm.so.6"}, "in_child")

    def test_a_sudden_end_leaves_a_whole_recording(self):
        program = self.build("guest")
        for way in WITH, WITHOUT:
            for mode in "crash", "kill", "interrupt":
                self.behaves(program, mode, way, "before_the_end")

    def test_ten_thousand_short_threads_are_all_there(self):
        self.behaves(self.build("guest"), "threads", WITHOUT)
        self.assertEqual(len(self.json("stats", "run.lanes")["lanes"]), 10001)

    def test_sanitised_programs_find_no_fault_under_stress(self):
        for flags in ["-fsanitize=address", "-static-libasan"], ["-fsanitize=thread", "-static-libtsan"]:
            program = self.build("guest", *flags, compiler="gcc")
            if subprocess.run([program, "contend"], capture_output=True).returncode == 0:
                self.behaves(program, "contend", WITHOUT, "pthread_join")

    def test_an_openmp_barrier_is_a_wait(self):
        self.record(self.build("loop", "-fopenmp", compiler="gcc"), way=WITHOUT)
        kinds = self.kinds()
        self.assertIn("uneven_part", kinds)
        self.assertEqual(kinds["OpenMP implicit barrier"]["class"], "wait")
        self.assertGreater(self.json("whatif", "run.lanes", "--faster", "uneven_part=100")["gain_ns"], 40e6)

    def test_openmp_tasks_and_chunks_go_to_whoever_is_free(self):
        program = self.build("tasks", "-fopenmp", compiler="gcc")
        for arguments, printed in (["loop"], "120\n"), ([], "96\n"):
            self.assertEqual(self.record(program, *arguments).stdout, printed)
            self.assertIn("whoever is free", str(self.json("whatif", "run.lanes", "--cores", 2)["assumptions"]))
        kinds = self.kinds()
        self.assertEqual((kinds["run_part"]["class"], kinds["OpenMP wait for a task"]["class"]), ("work", "wait"))
        self.assertGreater(self.json("whatif", "run.lanes", "--faster", "prepare=100")["gain_ns"], 45e6)

    def test_ranks_are_recorded_together_or_each_into_a_folder(self):
        program = self.build("ranks", compiler="mpicc")
        self.record(*MPIRUN, program, way=MPI)
        subprocess.run([*MPIRUN, self.program, "record", "-o", "parts", "--", program], cwd=self.tmp, env=os.environ | MPI, check=True, timeout=120)
        for path in "run.lanes", "parts":
            self.assertEqual(self.kinds(path)["MPI_Barrier"]["count"], 8)
            (pair,) = self.json("messages", path)["pairs"]
            self.assertEqual((pair["count"], pair["bytes"]), (4, 400))

    def test_statuses_streams_and_names(self):
        self.assertEqual(self.record("sh", "-c", "cat; exit 7", input=b"typed", status=7).stdout, "typed")
        self.refused("cannot run absent", "record", "-o", "folder", "--", "absent", status=127)
        self.refused("cannot run", "record", "--", self.write("plain", "text"), status=126)
        self.refused("cannot write", "record", "-o", "no/folder.lanes", "--", "touch", "ran", status=125)
        for _ in range(2):
            self.call("record", "--", "true")
        self.assertEqual(sorted(path.name for path in self.tmp.iterdir()), ["plain", "run.lanes", "true-1.lanes", "true-2.lanes"])

    def test_arguments_and_the_environment_stay_out(self):
        command = "sh", "-c", "true --token=hunter2", "sh", self.write("folder/input.txt", "")
        self.record(*command, way={"KEY": "hunter3"})
        self.assertNotIn(b"hunter", (self.tmp / "run.lanes").read_bytes())
        self.assertNotIn(bytes(self.tmp), (self.tmp / "run.lanes").read_bytes())
        self.assertIn("sh input.txt", str(self.json("stats", "run.lanes")["lanes"]))
        self.call("record", "--arguments", "-o", "run.lanes", "--", *command)
        self.assertIn("hunter2", str(self.json("stats", "run.lanes")["lanes"]))

    def test_a_full_disk_leaves_the_program_running(self):
        program = self.build("guest")
        limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
        result = self.record(program, "contend", status=125, preexec_fn=limit)
        self.assertEqual(result.stdout, "320000\n")
        self.assertIn("the command ran to its end, with status 0", result.stderr)
        self.assertEqual(list(self.tmp.iterdir()), [program])

    def test_a_signal_to_the_recorder_reaches_the_program(self):
        with subprocess.Popen([self.program, "record", "-o", "run.lanes", "--", "sh", "-c", "echo; exec sleep 60"], cwd=self.tmp, stdout=subprocess.PIPE) as child:
            child.stdout.readline()
            time.sleep(0.1)
            child.terminate()
        self.assertEqual(child.returncode, 128 + signal.SIGTERM)
        self.assertTrue(self.kinds())

    def test_shares_of_perf_data_are_those_of_perf_report(self):
        program = self.build("stages", "-fno-omit-frame-pointer")
        for options in ["-g"], ["--call-graph", "dwarf", "--switch-events", "-z"]:
            command = ["perf", "record", "-q", "-N", "-o", "perf.data", "-e", "cpu-clock:u", "-F", "499", *options, program]
            if not shutil.which("perf") or subprocess.run(command, cwd=self.tmp, capture_output=True).returncode:
                self.skipTest("perf cannot record here")
            report = subprocess.run(["perf", "report", "--stdio", "--no-children", "-g", "none", "-F", "sample,sym"], cwd=self.tmp, capture_output=True, text=True)
            theirs = {name: int(count) for count, name in re.findall(r"^ +(\d+) +\[\.\] (\w+)", report.stdout, re.M)}
            kinds = self.kinds("perf.data")
            self.assertEqual(kinds["hold_lock"]["samples"], theirs["hold_lock"])
            self.assertEqual(kinds["inlined"]["samples"] + kinds["produce"]["samples"], theirs["produce"])
            self.assertIn(["producer", "produce", "inlined"], [node["path"][-3:] for node in self.json("tree", "perf.data")["nodes"]])


class Stored(Case):
    def test_a_stored_part_opens_with_its_names(self):
        stats = self.json("stats", DATA / "stored/stages.events")
        kinds = by_name(stats["kinds"])
        self.assertEqual((stats["warnings"], stats["cores"], len(stats["lanes"])), ([], 2, 2))
        self.assertEqual((kinds["hold_lock"]["file"], kinds["sem_wait"]["count"]), ("stages.c", 1))
        self.assertAlmostEqual(kinds["hold_lock"]["total_ns"], 60e6, delta=5e6)

    def test_perf_data_opens_without_its_program(self):
        stats = self.json("stats", DATA / "perf/stages.data")
        self.assertEqual((stats["format"], sum(lane["samples"] for lane in stats["lanes"])), ("perf", 27))
        self.assertAlmostEqual(max(lane["running_ns"] for lane in stats["lanes"]), 140e6, delta=10e6)
