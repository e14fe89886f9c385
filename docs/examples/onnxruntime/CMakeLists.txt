# A project of its own, as an engine's would be; nnpool's build adds it too, where it finds ONNX Runtime.
cmake_minimum_required(VERSION 3.21)
project(nnpool_onnxruntime LANGUAGES CXX)

if(NOT TARGET nnpool::dispatch)
  set(NNPOOL_TYPES f32 CACHE STRING "The one element type that these operators serve")
  add_subdirectory(../../.. nnpool)
  enable_testing()
endif()

find_package(onnxruntime CONFIG REQUIRED)
# The API header lies in the include directory, or in core/session beneath it, depending on who packaged it.
get_target_property(onnxruntime_includes onnxruntime::onnxruntime INTERFACE_INCLUDE_DIRECTORIES)
find_path(ONNXRUNTIME_API_DIR onnxruntime_cxx_api.h HINTS ${onnxruntime_includes} PATH_SUFFIXES core/session REQUIRED)

add_library(nnpool_onnxruntime MODULE pooling_ops.cpp)
target_include_directories(nnpool_onnxruntime SYSTEM PRIVATE "${ONNXRUNTIME_API_DIR}")
target_link_libraries(nnpool_onnxruntime PRIVATE nnpool::dispatch)
set_target_properties(nnpool_onnxruntime PROPERTIES CXX_VISIBILITY_PRESET hidden)

# The interpreter needs the packages of requirements.txt.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
add_test(NAME example_onnxruntime
         COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/small_graph_test.py"
                 "$<TARGET_FILE:nnpool_onnxruntime>")
