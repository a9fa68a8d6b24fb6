"""Fuzz one of our parsers with atheris: python -m tests.fuzz TARGET [SECONDS]

A target is a module in `targets` with `run(data)`, and `SEEDS` or `seeds()`. An input that makes
it raise is saved in the working folder as `crash-…`.
"""

import sys
import tempfile
from pathlib import Path

import atheris

from tests.fuzz import load_target, seeds_of, target_names


def main(name=None, seconds="60"):
    if name not in target_names():
        sys.exit(f"{__doc__}\nTargets: {', '.join(target_names())}")
    with atheris.instrument_imports(include=["vault", "sync"]):
        target = load_target(name)
    corpus = Path(tempfile.mkdtemp(prefix="memvault-corpus-"))
    for number, seed in enumerate(seeds_of(target)):
        (corpus / str(number)).write_bytes(seed)
    limits = [f"-max_total_time={seconds}", "-timeout=10", "-rss_limit_mb=1024", "-max_len=16384"]
    atheris.Setup(
        [sys.argv[0], *limits, "-verbosity=0", "-print_final_stats=1", str(corpus)], target.run
    )
    atheris.Fuzz()


main(*sys.argv[1:])
