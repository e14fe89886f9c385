# Nothing here is timed but the library, and the JSON and flag parsers take twice as long to compile at -O3.
add_compile_options(-O1)

set(layer_file "${PROJECT_SOURCE_DIR}/bench/layers.jsonl")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${layer_file}")
file(READ "${layer_file}" layers)
file(CONFIGURE OUTPUT built_in_layers.inc CONTENT "R\"json(@layers@)json\"\n" @ONLY)

add_library(nnpool_cases STATIC cases/case.cpp cases/case_reader.cpp cases/data_type.cpp cases/json_line.cpp
                                cases/layer.cpp cases/layer_file.cpp cases/tensor.cpp)
target_include_directories(nnpool_cases PUBLIC . PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(nnpool_cases PUBLIC nnpool::dispatch PRIVATE nlohmann_json::nlohmann_json)
# Plans are made and run in this file, which should be built as an engine would build it.
set_source_files_properties(cases/data_type.cpp PROPERTIES COMPILE_OPTIONS "${NNPOOL_KERNEL_OPTIMIZATION}")

if(NNPOOL_BUILD_TOOLS)
  add_executable(nnpool-check check/check_case.cpp check/main.cpp)
  target_link_libraries(nnpool-check PRIVATE nnpool_cases CLI11::CLI11)
  set_source_files_properties(check/main.cpp PROPERTIES COMPILE_OPTIONS -O0)

  add_executable(nnpool-demo demo/main.cpp)
  target_link_libraries(nnpool-demo PRIVATE nnpool_cases)
endif()
