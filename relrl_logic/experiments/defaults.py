"""Settings that the command line needs before it imports NumPy."""

CHECKPOINT_SECONDS = 15.0

# Small matrices gain nothing from threads, and sums must not depend on how many there are.
ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
