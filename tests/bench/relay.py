#!/usr/bin/env python3
"""Stands in for ssh on a slow link: 50 ms of round trip and 20 Mbit/s each way. It runs the line on this machine.

    relay.py COUNT-FILE HOST LINE       the bytes that came down are written to COUNT-FILE
"""

import os
import queue
import subprocess
import sys
import threading
import time
from pathlib import Path

DELAY_S = 0.025
BYTES_A_SECOND = 20e6 / 8
HANDSHAKE_ROUND_TRIPS = 8  # about what TCP, the exchange of keys, the login and opening a channel take


def carry(source: int, target: int) -> int:
    """Like ssh, it takes whatever comes, so a sender that does not hold back builds up a queue."""
    packets: queue.SimpleQueue[tuple[float, bytes]] = queue.SimpleQueue()

    def take() -> None:
        free_at, data = 0.0, b"?"
        while data:
            data = os.read(source, 16384)
            free_at = max(free_at, time.monotonic()) + len(data) / BYTES_A_SECOND
            packets.put((free_at + DELAY_S, data))

    threading.Thread(target=take, daemon=True).start()
    total = 0
    while (packet := packets.get())[1]:
        time.sleep(max(packet[0] - time.monotonic(), 0))
        total += os.write(target, packet[1])
    os.close(target)
    return total


if __name__ == "__main__":
    time.sleep(HANDSHAKE_ROUND_TRIPS * 2 * DELAY_S)
    (up_out, up_in), (down_out, down_in) = os.pipe(), os.pipe()
    child = subprocess.Popen(sys.argv[3], shell=True, stdin=up_out, stdout=down_in)
    os.close(down_in)
    threading.Thread(target=carry, args=(0, up_in), daemon=True).start()
    Path(sys.argv[1]).write_text(str(carry(down_out, 1)))
    sys.exit(child.wait())
