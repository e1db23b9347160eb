"""Configures lit. CMake writes the paths into lit.site.cfg.py, which loads this file."""

import os
import shlex
import shutil
import sys
from typing import Any

import lit.formats

config: Any = globals()["config"]
lit_config: Any = globals()["lit_config"]

config.name = "parcc"
config.test_format = lit.formats.ShTest()
config.suffixes = [".c", ".cpp", ".cu", ".test"]
config.excludes = ["Inputs", "support"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.build_root, "test")

config.environment["PATH"] = os.pathsep.join([config.llvm_tools, os.environ["PATH"]])
config.environment["XDG_CACHE_HOME"] = os.path.join(config.test_exec_root, "cache")
for name in ("CC", "CXX", "CUDACXX"):
    if name in os.environ:
        config.environment[name] = os.environ[name]

# Serial outputs last for one run of lit, so they are never stale.
references = os.path.join(config.test_exec_root, "references")
shutil.rmtree(references, ignore_errors=True)
os.makedirs(references)

parcc = shlex.quote(os.path.join(config.build_root, "bin", "parcc"))


def script(name: str) -> str:
    return shlex.join([sys.executable, os.path.join(config.test_source_root, "support", name)])


config.substitutions += [
    ("%parcc-path", parcc),
    ("%parcc", f"{parcc} --brief"),  # a quoted line could match the CHECK that it holds
    ("%compare-with-serial",
     f"{script('compare_with_serial.py')} --parcc {parcc} --references {shlex.quote(references)}"),
    ("%replay-witnesses", f"{script('replay_witnesses.py')} {parcc} %clang"),
    ("%check-copies", script("check_copies.py")),
    ("%fail-each-call", script("fail_each_call.py")),
    ("%mpirun", "mpirun --allow-run-as-root --oversubscribe --bind-to none"),
    ("%status", script("status.py")),
    ("%python", shlex.quote(sys.executable)),
    ("%clangxx", shlex.quote(os.path.join(config.llvm_tools, "clang++"))),
    ("%clang", shlex.quote(os.path.join(config.llvm_tools, "clang"))),
    ("%plugin", shlex.quote(os.path.join(config.build_root, "lib", "parcc", "parcc.so"))),
    ("%profiled", script("profiled.py")),
    ("%chromium", "chromium" + " --no-sandbox" * (os.geteuid() == 0)),  # root has no sandbox
    ("%cc", os.environ.get("CC", "cc")),
    ("%cxx", os.environ.get("CXX", "c++")),
    ("%build", shlex.quote(config.build_root)),
    ("%root", shlex.quote(os.path.dirname(config.test_source_root))),
]

nvcc = shutil.which(os.environ.get("CUDACXX", "nvcc")) or shutil.which("/usr/local/cuda/bin/nvcc")
if nvcc:
    config.available_features.add("nvcc")
    config.substitutions.append(("%nvcc", shlex.quote(nvcc)))
else:
    lit_config.note("nvcc is not installed: skipping the tests that compile CUDA for a GPU")

config.available_features.update(
    tool for tool in ("ccache", "chromium", "clang-14", "dpkg-deb", "libtoolize", "meson", "mpirun")
    if shutil.which(tool))

if os.uname().machine == "x86_64":
    config.available_features.add("x86-64")
if os.path.isdir("/usr/include/eigen3"):
    config.available_features.add("eigen")
    config.substitutions.append(("%eigen", "/usr/include/eigen3"))
if shutil.which("clang++-22") and os.path.isdir("/usr/lib/llvm-22/include/c++/v1"):
    config.available_features.add("libcxx")
# It builds all of parcc again, so only .ci/run asks for it.
if "fetch-content" in lit_config.params and os.path.exists(f"{config.test_source_root}/../.git"):
    config.available_features.add("fetch-content")
