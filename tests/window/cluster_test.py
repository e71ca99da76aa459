"""A window over ssh, and one that follows a growing input. Every host here is this machine."""

import getpass
import json
import os
import shlex
import signal
import socket
import struct
import subprocess
from pathlib import Path

from support import DATA, LANEVIEW, POOL, RANKS

from .window_test import MS, WindowCase

HERE = ["--rsh", "sh -c 'exec sh -c \"$2\"' rsh", "--remote-program", LANEVIEW]


class Remote(WindowCase):
    def start_sshd(self):
        """On loopback, with keys and settings of its own. Returns the command that logs in."""
        for name in "host", "user":
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.tmp / name], check=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        if not os.getuid():
            os.makedirs("/run/sshd", exist_ok=True)
        settings = f"ListenAddress 127.0.0.1:{port}\nHostKey {self.tmp}/host\nAuthorizedKeysFile {self.tmp}/user.pub\nStrictModes no\nPidFile none\n"
        server = subprocess.Popen(["/usr/sbin/sshd", "-D", "-e", "-f", self.write("sshd_config", settings)], stderr=subprocess.PIPE)
        self.addCleanup(lambda: (server.terminate(), server.communicate()))
        self.assertIn(b"listening", server.stderr.readline())
        known = self.write("known", f"[127.0.0.1]:{port} " + (self.tmp / "host.pub").read_text())
        return f"ssh -F none -p {port} -i {self.tmp}/user -oIdentitiesOnly=yes -oIdentityAgent=none -oBatchMode=yes -oUserKnownHostsFile={known}"

    def servers(self):
        """Those of this test, which runs its own copy of the program's name."""
        found = []
        for path in Path("/proc").glob("[0-9]*/cmdline"):
            try:
                found += [int(path.parent.name)] * (path.read_bytes() == f"{self.tmp}/lane view\0--serve\0".encode())
            except OSError:
                pass
        return found

    def own_program(self):
        (self.tmp / "lane view").symlink_to(LANEVIEW)
        return "--remote-program", self.tmp / "lane view"

    def test_through_a_real_sshd_the_picture_equals_the_local_one(self):
        trace = self.chrome([("größe ж", 1, 0, 900), ("b", 2, 100, 500)]).rename(self.tmp / "it's $(touch x) `a`;.json")
        self.open(trace)
        self.do("mousemove 500 600 mousemove 500 690 key plus")
        local = self.still_screen()
        self.quits()
        self.open("--rsh", self.start_sshd(), *self.own_program(), f"{getpass.getuser()}@127.0.0.1:{trace}")
        self.do("mousemove 500 600 mousemove 500 690 key plus")
        self.until(lambda: self.screen() == local)
        self.assertEqual(len(self.servers()), 1)
        self.quits()
        self.until(lambda: not self.servers())

    def test_readouts_pictures_and_the_clipboard_are_local(self):
        far = self.tmp / "far"
        far.mkdir()
        self.simple().rename(far / "pool.dat")
        self.open("--rsh", f"sh -c 'cd {far}; echo Welcome; exec sh -c \"$2\"' rsh", *HERE[2:], "host:pool.dat")
        self.do(f"{self.point(30, 1)} click 1")
        self.prints("pool.dat: 2 threads, 3 intervals, 100.0 ms\nscheduler_enqueue,  tic/toc =  0.000 / 40.000\n")
        self.copies("scheduler_enqueue,  tic/toc =  0.000 / 40.000")
        self.assertEqual(len(self.listing()[2]), 3)
        self.do("key ctrl+s")
        self.until((self.tmp / "laneview-1.png").exists)
        self.do("mousemove 1085 18 click 1")
        self.still_screen()
        self.do("mousemove 600 316 click 1")
        self.until((self.tmp / "laneview-1.pdf").exists)
        self.until(lambda: self.do("key ctrl+l") or self.clipboard() == f"laneview host:{far}/pool.dat")
        self.paste(":", "SELECT count(*) AS n, 'x' AS t FROM intervals")
        self.until(lambda: self.do("key ctrl+d") or self.clipboard() == "n\tt\n3\tx\n")
        self.quits()
        self.assertEqual([path.name for path in far.iterdir()], ["pool.dat"])
        self.assertIn("a login script on host printed 'Welcome'", (self.tmp / "err").read_text())

    def test_each_failure_has_its_message(self):
        self.start_display()
        answering = lambda text: ["--rsh", f"sh -c {shlex.quote(text)} rsh"]
        for words, arguments in {
            "was not found on host": [*HERE[:2], "--remote-program", "no-such-program"],
            "no such program here": ["--rsh", "./no-such-rsh -x"],
            "too old": answering("exit 2"),
            "could not reach laneview on host, and ended with status 255": answering("exit 255"),
            "speaks version 2": answering("echo laneview window protocol 2"),
            "must not ask for a terminal": answering(r"printf 'laneview window protocol 1\r\n'"),
            "not in the protocol": answering("echo laneview window protocol 1; echo and some more; cat >/dev/null"),
            "cannot open absent on host": HERE,
        }.items():
            self.refused(words, *arguments, "host:absent", env=self.environment)
        self.assertNotIn("\x1b", self.call(*answering(r"printf '\033[2J' >&2"), "host:x", status=1).stderr)
        for name in "-oProxyCommand=x:a", "a b:c", "u@-x:c":
            self.refused("cannot be the name of a host", *answering("touch ran"), "--", name)
        self.assertFalse((self.tmp / "ran").exists())
        self.refused("not on the same machine", "host:a", POOL, status=2)
        self.refused("HOST:PATH is for the window alone", "stats", "host:a")

    def test_a_local_name_may_have_a_colon(self):
        self.open("--rsh", "false", self.simple().rename(self.tmp / "run:1.dat").name)
        self.quits()

    def test_when_one_end_dies_so_does_the_other(self):
        arguments = [*HERE[:2], *self.own_program(), f"host:{POOL}"]
        self.open(*arguments)
        os.kill(self.servers()[0], 9)
        self.assertEqual(self.child.wait(60), 1)
        self.assertIn("the connection to host was lost", (self.tmp / "err").read_text())
        self.open(*arguments)
        self.child.kill()
        self.until(lambda: not self.servers())

    def test_an_interrupt_that_also_ends_ssh_is_no_failure(self):
        self.open(*HERE, f"host:{POOL}", start_new_session=True)
        os.killpg(self.child.pid, signal.SIGINT)
        self.assertEqual((self.child.wait(60), (self.tmp / "err").read_text()), (0, ""))

    def test_a_host_that_stalls_is_told_of_in_the_title(self):
        self.open(*HERE[:2], *self.own_program(), f"host:{POOL}")
        os.kill(self.servers()[0], signal.SIGSTOP)
        self.titled("^No answer from the host")
        os.kill(self.servers()[0], signal.SIGCONT)
        self.titled("^threadpool")
        self.quits()

    def test_a_file_that_shrinks_on_the_host_is_not_blamed_on_the_connection(self):
        self.call("pack", POOL, "-o", "x.lanes")
        self.open(*HERE, "host:x.lanes")
        os.truncate(self.tmp / "x.lanes", 0)
        self.titled(r"\(error\)")
        self.quits(1)
        self.assertRegex((self.tmp / "err").read_text(), r"\A[^\n]*x.lanes was cut short[^\n]*\n\Z")

    def test_settings_of_ssh_that_are_meant_for_logging_in_do_not_get_in_the_way(self):
        settings = self.write("settings", "Host *\nRemoteCommand tmux attach\nRequestTTY force\n")
        rsh = self.start_sshd().replace("-F none", f"-F {settings}")
        self.open("--rsh", rsh, "--remote-program", LANEVIEW, f"{getpass.getuser()}@127.0.0.1:{POOL}")
        self.quits()

    def test_a_host_refuses_lengths_and_sizes_past_its_limits(self):
        opening = f"host\0{POOL}\0".encode()
        for packet in struct.pack("<II", 4, 1 << 31), struct.pack("<IIiif", 2, 12, 1 << 20, 9, 1), struct.pack("<II", 4, 0):
            result = subprocess.run([self.program, "--serve"], input=struct.pack("<II", 1, len(opening)) + opening + packet, capture_output=True)
            self.assertEqual(result.returncode, 1)
            self.assertIn(b"not in the protocol", result.stderr)


class Follow(WindowCase):
    def lists(self, count):
        self.until(lambda: len(self.listing()[2]) == count)

    def test_a_growing_dump_over_ssh_until_the_user_moves_and_then_a_replaced_one(self):
        dump = self.simple()
        self.append(dump, "half 0 1 1100000000 1100000001")
        self.open(*HERE, "--follow", "--strict", f"host:{dump}")
        self.assertEqual(len(self.listing()[2]), 3)
        self.append(dump, "0\n")
        self.lists(4)
        self.assertGreater(self.listing()[1], 10_000)
        self.do("key plus")
        held = self.listing()[:2]
        self.append(dump, "more 1 1 6000000000 91000000000\n")
        self.until(lambda: any("more" in line for line in self.listing()[2]))
        self.assertEqual(self.listing()[:2], held)
        self.dump(1, [("other", 0, 0, 5 * MS)], "new.dat").rename(dump)
        self.until(lambda: self.do("key Home") or self.listing()[2] == ["other,  tic/toc =  0.000 / 5.000"])
        self.quits()
        self.assertEqual((self.tmp / "err").read_text(), "")

    def test_a_file_that_is_written_in_parts_ends_like_a_plain_load(self):
        for source in DATA / "ghc/overlap.eventlog", DATA / "chrome/node-workers.json":
            self.open(source)
            expected = self.listing()
            self.quits()
            whole = source.read_bytes()
            path = self.write(source.name, whole[: len(whole) // 2])
            self.open("--follow", path)
            self.append(path, whole[len(whole) // 2 :])
            self.until(lambda: self.listing() == expected)
            self.quits()
            self.assertNotIn("cut", (self.tmp / "err").read_text())

    def test_a_row_that_is_rewritten_in_the_middle_of_a_large_growing_file_shows(self):
        row = lambda name, at: f"{name} 0 1 {10**9 + at} {10**9 + at + 5}".ljust(199) + "\n"
        dump = self.dump(1, [])
        header = dump.stat().st_size
        self.append(dump, "".join(row("old", 10 * i) for i in range(250_000)))
        self.open("--follow", "--kinds", "new|more", dump)
        with open(dump, "r+b") as file:
            file.seek(header + 200 * 200_000)
            file.write(b"new")
        self.append(dump, row("more", 10**7))
        self.until(lambda: [line.split(",")[0] for line in self.listing()[2]] == ["new", "more"])

    def test_growth_shows_although_stat_answers_from_a_cache_as_on_nfs(self):
        dump = self.simple()
        self.start_display()
        self.environment.update(self.shim("cached-attributes"))
        self.open("--follow", dump)
        self.append(dump, "more 1 1 1000000000 1000000001\n")
        self.lists(4)

    def test_open_spans_show_and_a_first_view_slides_along(self):
        event = lambda **fields: json.dumps(dict(pid=1, tid=1, **fields)) + ",\n"
        path = self.write("t.json", "[" + event(ph="B", name="open", ts=0) + event(ph="X", name="a", ts=1000, dur=4000))
        self.open("--follow", "--strict", "-l", 10, path)
        self.lists(2)
        self.append(path, event(ph="X", name="b", ts=45_000, dur=5000) + '{"ph": "X", "na')
        self.until(lambda: self.listing()[:2] == (39.9, 50.1))
        self.quits()

    def test_a_pipe_cannot_be_read_again_so_its_failure_stands(self):
        self.open("--follow", "-", title=r"\(error\)", stdin=subprocess.DEVNULL)
        self.quits(1)
        self.assertIn("error: standard input", (self.tmp / "err").read_text())

    def test_a_packed_file_is_refused_for_good(self):
        self.open("--follow", DATA / "stored/swift-1.lanes", title=r"\(error\)")
        self.quits(1)
        self.assertIn("cannot grow", (self.tmp / "err").read_text())

    def test_reports_that_are_half_written_are_no_fault(self):
        for path in [*RANKS.glob("*step5*"), *RANKS.glob("task_labels*")]:
            self.write(f"run/{path.name}", path.read_bytes()[: path.stat().st_size // (2 if "report-rank0" in path.name else 1)])
        self.open("--follow", "--strict", "run")
        self.quits()
        self.assertIn("no partner so far", (self.tmp / "err").read_text())

    def test_the_selection_stays_as_the_file_grows(self):
        dump = self.simple()
        self.open("--follow", dump)
        self.do(f"{self.point(80, 2)} click 1")
        self.prints("late,  tic/toc =  60.000")
        self.append(dump, "late 0 1 990000000 995000000\n")
        self.copies("late,  tic/toc =  70.000 / 110.000")

    def test_a_file_that_is_emptied_and_written_again_looks_as_before(self):
        dump = self.simple()
        rows = dump.read_bytes()
        self.open("--follow", dump)
        before = self.still_screen()
        dump.write_bytes(b"")
        self.titled(r"\(waiting\)")
        dump.write_bytes(rows)
        self.until(lambda: self.screen() == before)

    def test_a_folder_that_is_not_there_yet_is_waited_for_and_new_steps_are_picked_up(self):
        self.open("--follow", "run", title=r"\(waiting\)")
        (self.tmp / "run").mkdir()
        for step in 1, 2:
            self.dump(1, [("a", 0, 0, MS)], f"run/threadpool_info-step{step}.dat")
            self.titled(f"step {step} - laneview")
        self.quits()
