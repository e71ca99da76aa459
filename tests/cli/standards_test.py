"""Waits as the MPI, OpenMP, NCCL, CUDA, HIP and POSIX texts define them, on traces whose right answers are arithmetic."""

from support import DATA, Case

MS = 10**6
STANDARDS = DATA / "faults/standards"
# The input, what gets faster, and the gain in ms. Most have eight steps, each of which gains 4 ms.
GAINS = [
    ("01-sendrecv-pipeline", "stage0_kernel=2", 40),
    ("01-sendrecv-pairs", "encode_kernel=2", 40),
    *((f"02-{name}", "heavy_kernel=2", 32) for name in ("broadcast", "reduce", "symmetric")),
    *((f"03-{name}.json", "refine=2", 32) for name in ("mpi_barrier_f08_", "PMPI_Allreduce", "MPI_Allreduce_c")),
    *((f"04-{name}.json", "refine=2", 32) for name in ("gather", "iallreduce", "comm-split", "persistent", "test-loop")),
    ("04-bcast.json", "refine=4", 16),
    ("05-semaphore.json", "consume=6", 23.1),
    *((f"06-{name}.json", "solve_kernel=2", 32) for name in ("cudaFree", "hipFree", "ptsz", "hipMemcpyAsync", "hipMemcpy2D")),
    ("07-copyprivate.json", "read_input=2", 32),
    ("07-doacross.json", "sweep_row=2", 24),
    ("07-taskloop.json", "dense_block=2", 32),
    ("08-readers.json", "parse=10", 66.2),
    ("09-timed-out.json", "crunch=2", 0),
]
# The input, a call in it, and others of that call's family.
FAMILIES = [
    ("03-PMPI_Allreduce.json", "PMPI_Allreduce", "pmpi_alltoallv__ mpi_allgather_f08ts_ MPI_ALLREDUCE MPI_Reduce_scatter_block_c"),
    ("04-gather.json", "MPI_Gather", "MPI_Reduce mpi_gatherv_"),
    ("04-bcast.json", "MPI_Bcast", "MPI_Scatterv"),
    ("04-iallreduce.json", "MPI_Iallreduce", "MPI_Ibarrier MPI_Ialltoallw"),
    ("04-comm-split.json", "MPI_Comm_split", "MPI_Comm_dup MPI_Win_create MPI_File_open"),
    ("04-test-loop.json", "MPI_Test", "MPI_Testall"),
    ("05-semaphore.json", "sem_wait", "sem_timedwait"),
    ("06-cudaFree.json", "cudaFree", "cudaFreeHost cuMemFree_v2"),
    ("06-hipMemcpy2D.json", "hipMemcpy2D", "hipMemcpyFromSymbol hipMemcpyDtoH"),
    ("07-doacross.json", "GOMP_doacross", "__kmpc_doacross"),
    ("07-taskloop.json", "GOMP_taskloop", "GOMP_taskloop_ull"),
]


class Standards(Case):
    def check(self, path, faster, gain_ms):
        result = self.json("whatif", path, "--faster", faster, "--strict")
        for field in "gain_ns", "gain_low_ns", "gain_high_ns":
            self.assertAlmostEqual(result[field] / MS, gain_ms, delta=0.15, msg=path)

    def renamed(self, name, call, other):
        text = (STANDARDS / name).read_text()
        self.assertIn(call, text)
        return self.write(f"{other}.json", text.replace(call, other))

    def test_gains(self):
        for name, faster, gain_ms in GAINS:
            self.check(STANDARDS / name, faster, gain_ms)

    def test_a_rule_holds_for_the_whole_family(self):
        gains = {name: rest for name, *rest in GAINS}
        for name, call, others in FAMILIES:
            for other in others.split():
                self.check(self.renamed(name, call, other), *gains[name])

    def test_writers_exclude_each_other(self):
        self.assertLess(self.json("whatif", self.renamed("08-readers.json", "rdlock", "wrlock"), "--faster", "parse=10")["gain_ns"], 20 * MS)

    def test_a_users_function_is_no_mpi_call(self):
        kinds = self.json("stats", self.renamed("03-PMPI_Allreduce.json", "PMPI_Allreduce", "mpi_setup"))["kinds"]
        self.assertEqual({kind["class"] for kind in kinds}, {"work"})

    def test_ranks_that_never_meet_keep_their_clocks(self):
        self.assertNotIn("moved", str(self.json("stats", STANDARDS / "01-sendrecv-pairs")["notes"]))

    def test_first_causes(self):
        for name, kind, gain_ms in [
            ("16-lockstep-9.99", "advance", 224),
            ("16-lockstep-9.89", "advance", 217),
            ("17-stray-kernel", "apply_stencil", 104),
            ("19-bystander", "solve", 225),
        ]:
            cause = self.json("explain", STANDARDS / f"{name}.json")["causes"][0]
            self.assertEqual((cause["type"], cause["kind"], round(cause["gain_ns"] / MS)), ("imbalance", kind, gain_ms))

    def test_an_event_record_leaves_a_stream_a_stream(self):
        (device,) = self.json("stats", STANDARDS / "10-cuda-event.json")["devices"]
        self.assertEqual(device["compute_ns"], 64 * MS)

    def test_each_span_goes_by_its_own_category(self):
        for order in "ab":
            self.assertAlmostEqual(self.json("stats", STANDARDS / f"18-two-categories-{order}.json")["utilisation"], 0.55)
