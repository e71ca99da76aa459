"""Records PyTorch programs before and after one planted fault is fixed: record.py FOLDER [NAME...]."""
import os
import sys
import time

import torch
import torch.distributed as dist
from torch.profiler import ProfilerActivity, profile, record_function, schedule

STEPS = 4


def spin(ms):
    end = time.perf_counter() + ms / 1000
    while time.perf_counter() < end:
        pass


def square(size=8192):
    return torch.randn(size, size, device="cuda", dtype=torch.bfloat16)


def trainer(size=8192, middle=torch.nn.ReLU):
    model = torch.nn.Sequential(torch.nn.Linear(size, size), middle(), torch.nn.Linear(size, size)).cuda().bfloat16()
    optimiser, batch = torch.optim.SGD(model.parameters(), lr=1e-4), square(size)

    def train():
        optimiser.zero_grad()
        with record_function("forward"):
            loss = model(batch).square().mean()
        with record_function("backward"):
            loss.backward()
        optimiser.step()

    return train


def healthy(fixed):
    return trainer()


def loader(fixed):
    class Samples(torch.utils.data.Dataset):
        def __len__(self):
            return 1000

        def __getitem__(self, index):
            spin(0 if fixed else 5)
            return torch.zeros(16)

    batches, train = iter(torch.utils.data.DataLoader(Samples(), batch_size=4)), trainer()

    def step():
        next(batches)
        train()

    return step


def backward(fixed):
    class Audit(torch.autograd.Function):
        @staticmethod
        def forward(context, value):
            return value.view_as(value)

        @staticmethod
        def backward(context, gradient):
            spin(0 if fixed else 20)
            return gradient

    class Middle(torch.nn.Module):
        def forward(self, value):
            return Audit.apply(value)

    return trainer(middle=Middle)


def tiny(fixed):
    cells = torch.zeros(1024, device="cuda")

    def update():
        for _ in range(60):
            cells.add_(1).mul_(0.5).sin_()

    graph = torch.cuda.CUDAGraph()
    update()
    with torch.cuda.graph(graph):
        update()

    def step():
        with record_function("update_cells"):
            (graph.replay if fixed else update)()

    return step


def item(fixed):
    a = square()

    def step():
        for _ in range(3):
            with record_function("compute"):
                total = (a @ a @ a).sum()
            with record_function("log_loss"):
                fixed or total.item()
            with record_function("prepare"):
                spin(2.5)

    return step


def copy(fixed):
    a, host = square(), torch.zeros(16 << 20)
    pinned, target, side = host.pin_memory(), host.cuda(), torch.cuda.Stream()

    def step():
        with record_function("upload"):
            if fixed:
                with torch.cuda.stream(side):
                    target.copy_(pinned, non_blocking=True)
            else:
                target.copy_(host)
        with record_function("compute"):
            a @ a @ a

    return step


def streams(fixed):
    a, side = square(), torch.cuda.Stream()

    def step():
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side), record_function("produce"):
            torch.cuda._sleep(4_000_000 if fixed else 8_000_000)
        torch.cuda.current_stream().wait_event(side.record_event())
        with record_function("consume"):
            a @ a
        torch.cuda.current_stream().record_event().synchronize()

    return step


def slow_rank(fixed):
    gradients = torch.zeros(1024, device="cuda")

    def step():
        with record_function("read_shard"):
            spin(45 if dist.get_rank() == 1 and not fixed else 15)
        gradients.add_(1)
        dist.all_reduce(gradients)
        torch.cuda.synchronize()

    return step


def exposed(fixed):
    a, gradients = square(), torch.zeros(1024 if fixed else 16 << 20, device="cuda")

    def step():
        with record_function("compute"):
            a @ a
        dist.all_reduce(gradients)

    return step


def record(step, path, **options):
    config = torch.profiler._ExperimentalConfig(enable_cuda_sync_events=options.pop("sync_records", False))
    for _ in range(3):
        step()
    with profile(activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA], record_shapes=True,
                 schedule=schedule(wait=0, warmup=1, active=STEPS, repeat=1), experimental_config=config,
                 on_trace_ready=lambda done: done.export_chrome_trace(path), **options) as profiler:
        for number in range(1 + STEPS):
            step()
            if number in (0, STEPS):
                torch.cuda.synchronize()
            if number == 0 and dist.is_initialized():
                dist.barrier()
            profiler.step()


def main(folder, names):
    ranked = "RANK" in os.environ
    if ranked:
        # NCCL takes two ranks on one GPU only if they seem to be on two hosts.
        os.environ["NCCL_HOSTID"] = "host" + os.environ["RANK"]
        dist.init_process_group("nccl")
    for name in names:
        for fixed in (False, True):
            path = f"{folder}/{name}-{'after' if fixed else 'before'}"
            if ranked:
                os.makedirs(path, exist_ok=True)
                path += f"/rank-{dist.get_rank()}"
            record(globals()[name](fixed), path + ".json.gz", sync_records=name == "streams")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
