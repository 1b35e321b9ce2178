import os
from pathlib import Path

from hypothesis import HealthCheck, settings

# Never the user's own cache. Proofs found in one run are replayed in the next.
os.environ["EXACTNET_CACHE"] = str(Path(__file__).parents[1] / ".pytest_cache" / "exactnet")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the tests already run on all cores

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
