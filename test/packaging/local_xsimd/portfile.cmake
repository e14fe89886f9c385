file(COPY /usr/include/xsimd DESTINATION "${CURRENT_PACKAGES_DIR}/include")
file(WRITE "${CURRENT_PACKAGES_DIR}/share/xsimd/copyright" "BSD-3-Clause\n")
