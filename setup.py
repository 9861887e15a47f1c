"""Builds the compiled core. With no compiler, or with ARENA_PURE=1, Arena installs without it."""

import os
import runpy
import sys

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SOURCES = runpy.run_path(os.path.abspath("arena/core/sources.py"))


class BuildCore(build_ext):
    """All of the core or none of it: the stamp, which turns it on, is built last."""

    def build_extensions(self):
        *modules, stamp = everything = self.extensions
        self.force = True  # the stamp's checksum changes while its source does not
        self.parallel, self.extensions = True, modules
        super().build_extensions()
        self.extensions = everything
        self.build_extension(stamp)

    def run(self):
        try:
            super().run()
        except Exception as error:  # each compiler, and each lack of one, fails in its own way
            self.warn(f"Arena will run in pure Python, as its core did not build: {error}")


def extension(name, suffix, *macros):
    return Extension(
        name,
        [SOURCES["file_of"](name, suffix)],
        # Classes made from a specification can be changed afterwards, as Python's own can.
        define_macros=[("CYTHON_USE_TYPE_SPECS", "1"), *macros],
        extra_compile_args=[] if sys.platform == "win32" else ["-O2", "-g0"],
    )


def core():
    modules = [extension(name, ".pyx") for name in SOURCES["REWRITTEN"]]
    modules += [extension(name, ".py") for name in SOURCES["AS_THEY_STAND"]]
    stamp = extension("arena.core.stamp", ".pyx", ("ARENA_CHECKSUM", f"{SOURCES['checksum']()}UL"))
    directives = {
        "language_level": 3,
        "annotation_typing": False,
        "auto_pickle": False,
        "binding": False,
        "embedsignature": True,
        "embedsignature.format": "clinic",
    }
    return cythonize(
        [*modules, stamp],
        build_dir="build",
        force=True,
        nthreads=os.cpu_count() * (sys.platform == "linux"),
        compiler_directives=directives,
    )


setup(
    ext_modules=core() if os.environ.get("ARENA_PURE", "") in ("", "0") else [],
    cmdclass={"build_ext": BuildCore},
)
