# nnpool-peers, which tools/compare-peers builds and runs. It is never part of the default build, because it is written
# for one release of XNNPACK's interface: that of February 2022, as Debian 12 ships it.

set(NNPOOL_PEERS "" CACHE PATH "A prefix that holds oneDNN 3 and ONNX Runtime, such as a conda environment")

find_path(NNPOOL_XNNPACK_INCLUDE_DIR xnnpack.h)
find_library(NNPOOL_XNNPACK_LIBRARY XNNPACK)
find_path(NNPOOL_DNNL_INCLUDE_DIR oneapi/dnnl/dnnl.hpp HINTS "${NNPOOL_PEERS}/include")
find_library(NNPOOL_DNNL_LIBRARY dnnl HINTS "${NNPOOL_PEERS}/lib")
find_path(NNPOOL_PEER_ORT_INCLUDE_DIR onnxruntime_cxx_api.h HINTS "${NNPOOL_PEERS}/include"
          PATH_SUFFIXES onnxruntime onnxruntime/core/session)
find_library(NNPOOL_PEER_ORT_LIBRARY onnxruntime HINTS "${NNPOOL_PEERS}/lib")

foreach(needed NNPOOL_XNNPACK_INCLUDE_DIR NNPOOL_XNNPACK_LIBRARY NNPOOL_DNNL_INCLUDE_DIR NNPOOL_DNNL_LIBRARY
               NNPOOL_PEER_ORT_INCLUDE_DIR NNPOOL_PEER_ORT_LIBRARY OpenMP_CXX_FOUND)
  if(NOT ${needed})
    return()
  endif()
endforeach()

add_executable(nnpool-peers EXCLUDE_FROM_ALL main.cpp onednn.cpp onnxruntime.cpp problem.cpp race.cpp xnnpack.cpp)
target_compile_options(nnpool-peers PRIVATE -O1)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
# -idirafter keeps whatever else a prefix holds from hiding the system's headers.
target_compile_options(nnpool-peers PRIVATE "-idirafter${NNPOOL_XNNPACK_INCLUDE_DIR}"
                       "-idirafter${NNPOOL_DNNL_INCLUDE_DIR}" "-idirafter${NNPOOL_PEER_ORT_INCLUDE_DIR}")
if(NNPOOL_PEERS)
  # A conda environment's libraries need its own libstdc++, which this selects.
  target_link_directories(nnpool-peers PRIVATE "${NNPOOL_PEERS}/lib")
endif()
target_link_libraries(nnpool-peers PRIVATE nnpool_bare_loops nnpool_cases CLI11::CLI11 gomp "${NNPOOL_XNNPACK_LIBRARY}"
                                           "${NNPOOL_DNNL_LIBRARY}" "${NNPOOL_PEER_ORT_LIBRARY}")
