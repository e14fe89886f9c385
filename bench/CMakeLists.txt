add_library(nnpool_bare_loops STATIC bare_loops.cpp)
target_include_directories(nnpool_bare_loops PUBLIC .)
target_compile_options(nnpool_bare_loops PRIVATE -O2)

add_library(nnpool_limits STATIC limits/cliff_workloads.cpp limits/demand.cpp limits/drawn_workloads.cpp
                                 limits/measure.cpp limits/report.cpp limits/workload.cpp)
target_link_libraries(nnpool_limits PUBLIC nnpool_bare_loops nnpool_cases)
target_compile_options(nnpool_limits PRIVATE -O1)

file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
add_executable(nnpool-bench main.cpp plain/nested_loop.cpp plain/report.cpp ${sources})
target_link_libraries(nnpool-bench PRIVATE nnpool_cases nnpool_limits benchmark::benchmark CLI11::CLI11)
target_compile_options(nnpool-bench PRIVATE -O2)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

find_package(OpenMP QUIET)
if(OpenMP_CXX_FOUND)
  target_link_libraries(nnpool-bench PRIVATE OpenMP::OpenMP_CXX)
else()
  message(STATUS "OpenMP was not found, so nnpool-bench has no rows for threads")
endif()

add_subdirectory(peers)
