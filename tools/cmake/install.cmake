# The package holds headers and CMake scripts, so one copy serves every compiler and CPU. Its only binary is the C
# library, which tools/c adds.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(cmake_destination "${CMAKE_INSTALL_DATADIR}/cmake/nnpool")
configure_package_config_file("${CMAKE_CURRENT_LIST_DIR}/nnpoolConfig.cmake.in" nnpoolConfig.cmake
                              INSTALL_DESTINATION "${cmake_destination}"
                              PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(nnpoolConfigVersion.cmake COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)

file(RELATIVE_PATH includes_from_pc_file "${CMAKE_INSTALL_FULL_DATADIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file("${CMAKE_CURRENT_LIST_DIR}/nnpool.pc.in" nnpool.pc @ONLY)

install(DIRECTORY include/nnpool DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES "${PROJECT_BINARY_DIR}/nnpoolConfig.cmake" "${PROJECT_BINARY_DIR}/nnpoolConfigVersion.cmake"
              "${CMAKE_CURRENT_LIST_DIR}/targets.cmake" "${CMAKE_CURRENT_LIST_DIR}/instruction_sets.cmake"
        DESTINATION "${cmake_destination}")
install(FILES "${PROJECT_BINARY_DIR}/nnpool.pc" DESTINATION "${CMAKE_INSTALL_DATADIR}/pkgconfig")
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DATADIR}/doc/nnpool")

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME "nnpool-${PROJECT_VERSION}")
  include(CPack)
endif()
