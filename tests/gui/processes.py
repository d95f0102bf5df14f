"""The worker processes that the window has started."""

import os

import psutil


def workers():
    return [
        p
        for p in psutil.process_iter(["ppid", "cmdline"])
        if p.info["ppid"] == os.getpid() and "LokyProcess" in str(p.info)
    ]
