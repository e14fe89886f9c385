# An overlay port of the checkout that holds it. It installs headers and nnpool's own CMake files, which compile
# nnpool::dispatch in the consumer's build.
get_filename_component(SOURCE_PATH "${CURRENT_PORT_DIR}/../../.." ABSOLUTE)
set(VCPKG_BUILD_TYPE release)

vcpkg_cmake_configure(SOURCE_PATH "${SOURCE_PATH}"
                      OPTIONS -DNNPOOL_BUILD_TESTS=OFF -DNNPOOL_BUILD_TOOLS=OFF -DNNPOOL_BUILD_BENCHMARKS=OFF)
vcpkg_cmake_install()

file(REMOVE_RECURSE "${CURRENT_PACKAGES_DIR}/share/doc")
file(INSTALL "${CURRENT_PORT_DIR}/usage" DESTINATION "${CURRENT_PACKAGES_DIR}/share/${PORT}")
vcpkg_install_copyright(FILE_LIST "${SOURCE_PATH}/LICENSE")
