# nnpool-counts, which tools/count-instructions cross-builds. NNPOOL_ARM_XNNPACK holds Debian's unpacked arm64 packages.

set(libraries "${NNPOOL_ARM_XNNPACK}/usr/lib/aarch64-linux-gnu")
add_executable(nnpool-counts EXCLUDE_FROM_ALL main.cpp ../problem.cpp ../xnnpack.cpp)
target_include_directories(nnpool-counts PRIVATE ../..)
target_include_directories(nnpool-counts SYSTEM PRIVATE "${NNPOOL_ARM_XNNPACK}/usr/include")
target_compile_options(nnpool-counts PRIVATE -O1)
target_link_libraries(nnpool-counts PRIVATE nnpool_cases CLI11::CLI11 "${libraries}/libXNNPACK.so")
# Only the older kind of run-time path also serves the libraries that XNNPACK needs.
target_link_options(nnpool-counts PRIVATE "LINKER:-rpath-link,${libraries},--disable-new-dtags")
