"""How the daemon runs an ONNX model: the embedder for search, and the clause model for triage."""

import os
from pathlib import Path
from typing import Any


def open_session(weights: Path) -> Any:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # Each caller computes on its own thread, so there is no pool to spin when idle.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])
