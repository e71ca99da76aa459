"""A host, its autograd thread and the streams of its device, simulated, and written as PyTorch's profiler writes them."""

import contextlib
import json

HOST, AUTOGRAD, LATENCY = 900, 901, 4


class Rank:
    """Times are microseconds. Ranks that share `arrivals` meet in collectives once `simulate` has let those settle."""

    def __init__(self, rank=0, arrivals=None, records=False, skew=0):
        self.rank, self.records, self.skew, self.arrivals = rank, records, skew, arrivals if arrivals is not None else {}
        self.now, self.thread, self.number, self.meetings = 1000, HOST, 0, 0
        self.free, self.events, self.nodes = {}, [], 0

    def add(self, name, cat, pid, tid, start, end, **args):
        self.events.append(dict(ph="X", name=name, cat=cat, pid=pid, tid=tid, ts=start + self.skew, dur=end - start, args=args))

    @contextlib.contextmanager
    def span(self, name, cat="user_annotation", **args):
        start = self.now
        self.now += 1
        yield
        self.now += 1
        self.add(name, cat, HOST, self.thread, start, self.now, **args)

    def work(self, name, length, cat="user_annotation"):
        with self.span(name, cat):
            self.now += length

    def call(self, name, until=0):
        self.number += 1
        start, self.now = self.now, max(self.now + 5, until + 2)
        self.add(name, "cuda_runtime", HOST, self.thread, start, self.now, correlation=self.number)

    def queue(self, name, length, stream, cat="kernel", ready=0):
        start = max(self.now + LATENCY, self.free.get(stream, 0) + 1)
        self.free[stream] = max(start, ready) + length
        self.add(name, cat, 0, stream, start, self.free[stream], correlation=self.number + 1, grid=[8, 1, 1])
        return start

    def operator(self, name, kernel, length, stream=7, **args):
        with self.span(name, "cpu_op", **{"Input Dims": [[64, 32]]}, **args):
            self.now += 10
            self.queue(kernel, length, stream)
            self.call("cudaLaunchKernel")

    def copy(self, operator, name, length):
        with self.span(operator, "cpu_op"), self.span("aten::copy_", "cpu_op"):
            self.queue(name, length, 7, "gpu_memcpy")
            self.call("cudaMemcpyAsync", self.free[7])
            self.synchronise(7)

    def note(self, name, stream, **args):
        if self.records:
            self.add(name, "cuda_sync", 0, stream, self.now - 1, self.now, correlation=self.number, stream=stream, **args)

    def synchronise(self, stream=None):
        self.call("cudaDeviceSynchronize" if stream is None else "cudaStreamSynchronize", max(self.free.values()) if stream is None else self.free[stream])
        self.note("Context Sync" if stream is None else "Stream Sync", -1 if stream is None else stream)

    def wait_stream(self, stream, other):
        self.call("cudaEventRecord")
        self.call("cudaStreamWaitEvent")
        self.free[stream] = max(self.free.get(stream, 0), self.free.get(other, 0))
        self.note("Stream Wait Event", stream, wait_on_stream=other, wait_on_cuda_event_record_corr_id=self.number - 1)

    def all_reduce(self, length, kernel="ncclDevKernel_AllReduce_Sum_f32_RING_LL"):
        self.wait_stream(20, 7)
        self.meetings += 1
        others = self.arrivals.setdefault(self.meetings, {})
        others[self.rank] = self.queue(kernel, length, 20, ready=max(others.values(), default=0))
        self.call("cudaLaunchKernel")
        self.wait_stream(7, 20)

    def forward(self, name, length):
        self.nodes += 1
        self.operator(name, "gemm", length, **{"Sequence number": self.nodes, "Fwd thread id": 0})

    def backward(self, name, length, host=0):
        with self.span("backward"):
            self.work("aten::ones_like", 5, "cpu_op")
            self.now, self.thread = self.now + 30, AUTOGRAD
            ids = {"Sequence number": self.nodes, "Fwd thread id": 1}
            with self.span(f"autograd::engine::evaluate_function: {name}", "cpu_op", **ids), self.span(name, "cpu_op", **ids):
                self.now += host
                self.operator("aten::mm", "gemm", length)
            self.now, self.thread = self.now + 30, HOST

    def text(self, size):
        labels = [dict(ph="M", name="process_labels", pid=pid, tid=0, args={"labels": label}) for pid, label in ((HOST, "CPU"), (0, "GPU 0"))]
        return json.dumps({"distributedInfo": {"rank": self.rank, "world_size": size}, "traceEvents": self.events + labels})


def simulate(folder, step, ranks=1, steps=4, skews=(0,) * 8, **options):
    """Writes a file for each rank. Returns the run's length in nanoseconds."""
    arrivals, before = {}, None
    while before != json.dumps(arrivals):
        before, hosts = json.dumps(arrivals), [Rank(rank, arrivals, skew=skews[rank], **options) for rank in range(ranks)]
        for host in hosts:
            for number in range(steps):
                with host.span(f"ProfilerStep#{number + 7}"):
                    step(host)
            host.synchronise()
    folder.mkdir()
    for host in hosts:
        (folder / f"rank{host.rank}.json").write_text(host.text(ranks))
    return 1000 * (max(host.now for host in hosts) - 1000)
