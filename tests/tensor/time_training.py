#!/usr/bin/env python3
"""The network of examples/fashion_network.h in PyTorch: the least milliseconds for a step, on one thread and on two.

PyTorch is shown at its best: the faster of its two layouts, fused Adam, and freed memory kept for reuse.
"""
import ctypes
import time

M_TRIM_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX = -1, -4, -8
for setting in (M_TRIM_THRESHOLD, 2**31 - 1), (M_MMAP_MAX, 0), (M_ARENA_MAX, 1):
    ctypes.CDLL(None).mallopt(*setting)

import torch
import torch.nn.functional as F


def least_milliseconds(layout: torch.memory_format) -> float:
    first, second, last = (torch.nn.Conv2d(i, o, 3, padding=1).to(memory_format=layout)
                           for i, o in ((1, 16), (16, 32), (32, 64)))
    anywhere, placed = torch.nn.Linear(32, 10, bias=False), torch.nn.Linear(7 * 7 * 32, 10)
    adam = torch.optim.Adam(torch.nn.ModuleList([first, second, last, anywhere, placed]).parameters(), fused=True)
    images, targets = torch.randn(64, 1, 28, 28).to(memory_format=layout), torch.randn(64, 10).sign()
    best = float("inf")
    for _ in range(60):
        start = time.perf_counter()
        x = images
        for layer in first, second:
            x = F.max_pool2d(layer(x), 2).relu_()
        a, b = last(x).relu_().chunk(2, 1)
        scores = anywhere(F.adaptive_max_pool2d(a, 1).flatten(1)) + placed(b.flatten(1))
        adam.zero_grad()
        (1 - scores * targets).relu().mean().backward()
        adam.step()
        best = min(best, time.perf_counter() - start)
    return best * 1e3


for threads in 1, 2:
    torch.set_num_threads(threads)
    print(min(map(least_milliseconds, (torch.contiguous_format, torch.channels_last))))
