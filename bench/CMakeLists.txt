file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
add_executable(nnpool-bench main.cpp ${sources})
target_link_libraries(nnpool-bench PRIVATE nnpool_cases benchmark::benchmark CLI11::CLI11)
target_compile_options(nnpool-bench PRIVATE -O2)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)

find_package(OpenMP QUIET)
if(OpenMP_CXX_FOUND)
  target_link_libraries(nnpool-bench PRIVATE OpenMP::OpenMP_CXX)
else()
  message(STATUS "OpenMP was not found, so nnpool-bench has no rows for threads")
endif()

add_subdirectory(peers)
