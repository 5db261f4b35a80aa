"""Runs with made-up times, so that noise cannot decide a test."""

import json
import random

from support.tools import ToolTest

ROWS = [f"gpu/vertex/{technique}/ubo" for technique in ("mat4", "mat3x4", "quat", "dualquat")]
QUAT = ROWS[2]
YARDSTICK = "gpu/vertex/yardstick/ubo"


class StoredRunTest(ToolTest):
    def setUp(self):
        super().setUp()
        self.chance = random.Random(1)

    def made(self, name, factors=None, rows=ROWS, machine=1, noise=0.005, busy=0, items=1000, joints=2048, shard=0,
             versions=None, **context):
        """`busy` is how much a whole process may be slowed, and `noise` how much one row may be."""
        processes = [machine * (1 + self.chance.uniform(0, busy)) for _ in range(9)]
        benchmarks = []
        for row in rows:
            for index, process in enumerate(processes):
                time = items * 50 * process * (factors or {}).get(row, 1) * (1 + self.chance.uniform(-noise, noise))
                benchmarks.append({"name": row, "run_type": "iteration", "repetition_index": index, "real_time": time,
                                   "cpu_time": time, "time_unit": "ns", "iterations": 5, "instances": items // 1000,
                                   "copies": 1, "shard": shard, "items_per_second": items / time * 1e9})
                if row in (versions or {}):
                    benchmarks[-1]["version"] = versions[row]
        (self.scratch / name).write_text(json.dumps({
            "context": {"renderer": "llvmpipe", "software_renderer": True, "model_hash": "1", "shard": shard, **context},
            "benchmarks": benchmarks,
            "uniforms": [{"technique": "quat", "storage": "ubo", "bytes_per_joint": 32, "max_joints": joints}]}))
        return name

    def bench(self, *args, **options):
        return self.tool("qskinbench", *args, **options)
