"""The Conan 2 recipe. The package holds nnpool's own CMake files, which compile nnpool::dispatch in the consumer."""

import re
from pathlib import Path

from conan import ConanFile
from conan.tools.cmake import CMake, CMakeToolchain, cmake_layout


class Nnpool(ConanFile):
    name = "nnpool"
    description = "Pooling kernels for inference engines"
    license = "MIT"
    package_type = "header-library"
    settings = ("os", "arch", "compiler", "build_type")
    exports_sources = ("CMakeLists.txt", "LICENSE", "include/*", "tools/cmake/*")
    test_package_folder = "test/packaging/test_package"

    def set_version(self) -> None:
        header = (Path(self.recipe_folder) / "include/nnpool/version.hpp").read_text()
        self.version = ".".join(re.findall(r"NNPOOL_VERSION_\w+ (\d+)", header))

    def requirements(self) -> None:
        self.requires("xsimd/[>=8.1]")

    def layout(self) -> None:
        cmake_layout(self)

    def generate(self) -> None:
        toolchain = CMakeToolchain(self)
        for part in "TESTS", "TOOLS", "BENCHMARKS":
            toolchain.cache_variables[f"NNPOOL_BUILD_{part}"] = False
        toolchain.generate()

    def build(self) -> None:
        CMake(self).configure()

    def package(self) -> None:
        CMake(self).install()

    def package_id(self) -> None:
        self.info.clear()

    def package_info(self) -> None:
        # A package file that Conan generated would hide nnpool's own, and have no nnpool::dispatch.
        self.cpp_info.set_property("cmake_find_mode", "none")
        self.cpp_info.builddirs = ["share/cmake/nnpool"]
        self.cpp_info.bindirs = []
        self.cpp_info.libdirs = []
