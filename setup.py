"""Builds the compiled core. With no compiler, or with ARENA_PURE=1, Arena installs without it."""

import os
import runpy
import sys

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

SOURCES = runpy.run_path(os.path.abspath("arena/compiled_core.py"))
AT_ONCE = os.cpu_count() if sys.platform == "linux" else None  # elsewhere it is untried
WITHOUT = "Arena will run in pure Python, as its core did not build"


class BuildCore(build_ext):
    """All of the core or none of it: the stamp, which turns it on, is built last."""

    def build_extensions(self):
        *modules, stamp = everything = self.extensions
        self.force = True  # the stamp's checksum changes while its source does not
        self.parallel, self.extensions = AT_ONCE, modules
        super().build_extensions()
        self.extensions = everything
        self.build_extension(stamp)

    def run(self):
        try:
            super().run()
        except Exception as error:  # each compiler, and each lack of one, fails in its own way
            self.warn(f"{WITHOUT}: {error}")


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
    stamp = extension("arena.games.stamp", ".pyx", ("ARENA_CHECKSUM", f"{SOURCES['checksum']()}UL"))
    directives = {
        "language_level": 3,
        "annotation_typing": False,
        "auto_pickle": False,
        "binding": False,
        "nonecheck": True,
        "embedsignature": True,
        "embedsignature.format": "clinic",
    }
    try:
        return cythonize(
            [*modules, stamp],
            build_dir="build",
            force=True,
            nthreads=AT_ONCE or 0,
            compiler_directives=directives,
        )
    except Exception as error:
        print(f"{WITHOUT}: {error}", file=sys.stderr)
        return []


setup(
    ext_modules=core() if os.environ.get("ARENA_PURE", "") in ("", "0") else [],
    cmdclass={"build_ext": BuildCore},
)
