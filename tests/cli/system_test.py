"""Outputs, limits and paths on the systems that clusters and containers have."""

import json
import os
import resource
import shutil
import subprocess

from support import DATA, LANEVIEW, POOL, RANKS, Case


class Outputs(Case):
    def test_jobs_with_one_pid_each_write_their_own_trace(self):
        environment = {**os.environ, **self.shim("one-pid")}
        start = lambda name: subprocess.Popen([LANEVIEW, "pack", "-", "-o", name], stdin=subprocess.PIPE, cwd=self.tmp, env=environment)
        with start("a.lanes") as first, start("b.lanes") as second:
            while len(list(self.tmp.glob(".laneview-*"))) < 2 and first.poll() is None and second.poll() is None:
                pass
            first.communicate(POOL.read_bytes())
            second.communicate(self.chrome([("a", 1, 0, 5)]).read_bytes())
        self.assertEqual((first.returncode, second.returncode), (0, 0))
        self.assertEqual([self.json("stats", f"{name}.lanes")["format"] for name in "ab"], ["swift-threadpool", "chrome"])
        self.assertEqual(list(self.tmp.glob(".*")), [])

    def test_a_link_whose_target_does_not_exist_yet_stays_a_link(self):
        (self.tmp / "far").mkdir()
        for command, name in ("stats", "x.json"), ("render", "x.png"), ("pack", "x.lanes"):
            (self.tmp / name).symlink_to(f"far/{name}.link")
            (self.tmp / f"far/{name}.link").symlink_to(name)
            self.call(command, POOL, "-o", name)
            self.assertTrue((self.tmp / name).is_symlink() and (self.tmp / "far" / name).stat().st_size)
        (self.tmp / "loop.json").symlink_to("loop.json")
        self.refused("Too many levels", "stats", POOL, "-o", "loop.json")

    def test_a_higher_limit_on_address_space_never_fails_a_pack(self):
        for power in 256, 512, 4096:
            for megabytes in range(power, power + 120, 12):
                limit = lambda: resource.setrlimit(resource.RLIMIT_AS, (megabytes << 20, megabytes << 20))
                self.call("pack", POOL, "-o", "a.lanes", preexec_fn=limit)

    def test_a_kernel_for_more_than_1024_cores_has_its_cores_used(self):
        dump = self.dump(2, [("a", i % 2, 10 * i, 10 * i + 5) for i in range(200_000)])
        result = subprocess.run([LANEVIEW, "stats", dump], env={**os.environ, **self.shim("many-cores")}, capture_output=True, check=True)
        self.assertIn(b"new thread", result.stderr)

    def test_a_graph_that_cannot_fit_is_refused_though_its_waits_are_gaps(self):
        dump = self.dump(6, [("a", i % 6, 100_000 * i, 100_000 * i + 90_000) for i in range(600_000)])
        for words in ["path"], ["explain"], ["query", "--sql", "SELECT count(*) FROM path"]:
            result = subprocess.run([LANEVIEW, *words, dump], env={**os.environ, **self.shim("little-memory")}, capture_output=True, text=True)
            self.assertEqual((result.returncode, "out of memory" in result.stderr), (1, True), result.stderr)
        self.assertFalse(subprocess.run([LANEVIEW, "stats", dump], env={**os.environ, **self.shim("little-memory")}, capture_output=True).returncode)

    def test_a_packed_file_that_is_copied_over_gives_no_wrong_line(self):
        self.call("pack", DATA / "swift/cosmo-64threads", "-o", "a.lanes")
        whole = (self.tmp / "a.lanes").read_bytes()
        (self.tmp / "out.json").symlink_to("/dev/stdout")
        for command in ("list", "--csv"), ("export", "-o", "out.json"):
            right = self.call(*command, "a.lanes").stdout.encode()
            for other in whole[::-1] * 2, whole[:4000]:
                path = self.write("open.lanes", whole)
                with subprocess.Popen([self.program, *command, path], stdout=subprocess.PIPE, stderr=subprocess.PIPE, cwd=self.tmp, bufsize=0) as child:
                    first = child.stdout.read(10)
                    path.write_bytes(other)
                    rest, message = child.communicate(timeout=60)
                self.assertEqual(child.returncode, 1, message)
                self.assertIn(b"while it was open", message)
                self.assertTrue(right.startswith(first + rest))


class Paths(Case):
    def holds_no_folder(self, *arguments, output):
        self.call(*arguments, "-o", output)
        content = (self.tmp / output).read_bytes()
        for secret in b"ada-secret", self.tmp.name.encode():
            self.assertNotIn(secret, content, (arguments, output))
        return content

    def cut_copy(self, source, folder):
        return self.write(f"ada-secret/{folder}/{source.name}", source.read_bytes()[: source.stat().st_size * 2 // 3])

    def test_what_is_passed_on_names_no_folder_of_an_input(self):
        run = shutil.copytree(RANKS, self.tmp / "ada-secret/run")
        (run / "threadpool_info-rank7-step5.dat").write_text("nonsense")
        files = POOL, DATA / "chrome/node-workers.json", DATA / "ghc/overlap.eventlog", DATA / "diderot/heron-2w.evtlog"
        for source in [[run], sorted(run.glob("*step5*")), *([self.cut_copy(path, "ada-secret")] for path in files)]:
            for command, output in ("pack", "o.lanes"), ("stats", "o.json"), ("explain", "o.html"), ("export", "o.json"), ("render", "o.svg"):
                self.holds_no_folder(command, *source, output=output)
            self.assertTrue(self.json("stats", "o.lanes")["warnings"])
            self.holds_no_folder("pack", self.tmp / "o.lanes", output="again.lanes")

    def test_inputs_of_one_name_keep_as_much_as_tells_them_apart(self):
        old, new = (self.cut_copy(DATA / "chrome/node-workers.json", f"{side}/out") for side in ("old", "new"))
        result = json.loads(self.holds_no_folder("compare", old, new, output="o.json"))
        self.assertEqual([run["name"] for run in result["runs"]], ["old/out/node-workers.json", "new/out/node-workers.json"])
        self.assertEqual({warning.split(":")[0] for warning in result["warnings"]}, {run["name"] for run in result["runs"]})
        for output in "o.html", "o.md", "o.svg":
            self.holds_no_folder("compare", old.parent, new.parent, "--runs", output=output)
        self.assertIn(b"old/out/node-workers.json: byte", self.holds_no_folder("tree", new, "--against", old, output="o.json"))
        self.assertIn(b"new/out/node-workers.json: byte", self.holds_no_folder("stats", old, new, output="o.json"))
