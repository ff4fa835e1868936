"""The environment variables that make a page's results independent of the machine."""

import os
from functools import cache

from threelenses._home import PACKAGE

THREADED_LIBRARIES = ("OMP", "OPENBLAS", "MKL", "NUMBA")
AVX2_TARGET = "X86_V3"  # NumPy's name for AVX2 with FMA
XLA_ISA_FLAG = "--xla_cpu_max_isa"
# Setting one of these replaces the cap for its library.
CAP_VARIABLES = ("OPENBLAS_CORETYPE", "NPY_DISABLE_CPU_FEATURES", "XLA_FLAGS")


def get_startup_variables() -> dict[str, str]:
    """Return the variables that Python and the libraries read once, when they load."""
    return {
        **{f"{library}_NUM_THREADS": "1" for library in THREADED_LIBRARIES},
        **get_instruction_set_variables(detect_simd_targets()),
        "PJRT_NPROC": "1",  # JAX's thread pool
        "LOKY_MAX_CPU_COUNT": "1",
        "MPLBACKEND": "module://matplotlib_inline.backend_inline",
        "PYTHONHASHSEED": "0",
        "PYTHONPATH": str(PACKAGE.parent),
        "THREELENSES_BUILD": "1",
    }


@cache
def detect_simd_targets() -> tuple[str, ...]:
    """Return the optional SIMD targets that NumPy uses on this processor."""
    import numpy as np  # deferred: a build that executes no page does not need NumPy

    return tuple(np.show_config(mode="dicts")["SIMD Extensions"].get("found", ()))


def get_instruction_set_variables(simd_targets: tuple[str, ...]) -> dict[str, str]:
    """Return the variables that cap NumPy, OpenBLAS and JAX at AVX2.

    Wider vectors sum in another order, which changes the last bits of a result and can change a
    tree's split. The result is empty if `simd_targets` lacks AVX2. A cap that is already set in
    `os.environ` takes precedence.
    """
    if AVX2_TARGET not in simd_targets:
        return {}
    newer_targets = " ".join(target for target in simd_targets if target != AVX2_TARGET)
    xla_flags = os.environ.get("XLA_FLAGS", "")
    if XLA_ISA_FLAG not in xla_flags:
        xla_flags = f"{xla_flags} {XLA_ISA_FLAG}=AVX2".strip()
    defaults = {"OPENBLAS_CORETYPE": "Haswell", "NPY_DISABLE_CPU_FEATURES": newer_targets}
    caps = {name: os.environ.get(name, value) for name, value in defaults.items()}
    return caps | {"XLA_FLAGS": xla_flags}
