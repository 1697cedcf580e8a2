"""Builds the compiled modules; everything else is declared in pyproject.toml."""

import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCES = Path("src")
SOLVERS = SOURCES / "kinsvm/solvers"
# Without fused multiply-adds the AVX2 and the portable kernels round alike.
FLAGS = ["/O2"] if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=off"]

extensions = [
    Extension(
        ".".join(source.relative_to(SOURCES).with_suffix("").parts),
        [source.as_posix()],
        include_dirs=[SOLVERS.as_posix()],
        depends=[header.as_posix() for header in SOLVERS.glob("*.h")],
        extra_compile_args=FLAGS,
    )
    for source in sorted(SOURCES.rglob("*.pyx"))
]
directives = {
    "boundscheck": False,
    "cdivision": True,
    "initializedcheck": False,
    "language_level": 3,
    "wraparound": False,
}
setup(
    ext_modules=cythonize(
        extensions, build_dir="build", include_path=["src"], compiler_directives=directives
    ),
    options={"build_ext": {"parallel": 2}},
)
