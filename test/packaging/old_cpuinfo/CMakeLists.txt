# Stands in for the pinned cpuinfo, with the two habits that matter here: it asks for a version of CMake that CMake 4
# refuses, and it installs itself.
cmake_minimum_required(VERSION 2.8.12)
project(cpuinfo NONE)
add_library(cpuinfo INTERFACE)
install(FILES CMakeLists.txt DESTINATION share/cpuinfo)
