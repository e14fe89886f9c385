# The Python package's native module. pip builds it through the repository's pyproject.toml.
cmake_minimum_required(VERSION 3.21...3.31)
project(nnpool_python LANGUAGES C CXX)

set(NNPOOL_INSTALLED_PREFIX "" CACHE PATH "Links the C library that is installed there, and compiles no kernel")
option(NNPOOL_WERROR "Treat warnings as errors" OFF)

if(NNPOOL_INSTALLED_PREFIX)
  find_package(nnpool REQUIRED COMPONENTS c PATHS "${NNPOOL_INSTALLED_PREFIX}" NO_DEFAULT_PATH)
else()
  set(NNPOOL_BUILD_C ON)
  set(BUILD_SHARED_LIBS OFF)
  add_subdirectory(../.. nnpool EXCLUDE_FROM_ALL)
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS
                    arrays.cpp fixed.cpp module.cpp options.cpp pool.cpp unpool.cpp)
target_link_libraries(_native PRIVATE nnpool::c)
if(NNPOOL_WERROR)
  target_compile_options(_native PRIVATE -Wall -Wextra -Wconversion -Wshadow -Werror)
endif()
install(TARGETS _native DESTINATION nnpool)
