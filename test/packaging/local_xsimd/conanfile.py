"""Stands in for Conan Center's xsimd with the installed headers, so that the recipe can be tried offline."""

from pathlib import Path

from conan import ConanFile
from conan.tools.files import copy


class LocalXsimd(ConanFile):
    name = "xsimd"
    version = "8.1.0"
    package_type = "header-library"

    def package(self) -> None:
        copy(self, "*", "/usr/include/xsimd", Path(self.package_folder, "include/xsimd"))
