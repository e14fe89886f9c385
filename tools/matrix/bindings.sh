# shellcheck shell=bash disable=SC2154  # root, builds, strict and library_only come from the other scripts
# Steps that use nnpool from C, from Python and through package managers.

# What docs/examples/c_call.c needs, in the form that compiles soonest.
least_c_library=(-DNNPOOL_BUILD_C=ON -DNNPOOL_TYPES=f32 -DNNPOOL_OPS=max -DNNPOOL_KERNEL_OPTIMIZATION=-O0)

# install_release PREFIX installs the release build, whose C library is static.
install_release() {
  configure release release "$strict" -DNNPOOL_BUILD_C=ON
  build release nnpool_c
  cmake --install "$builds/release" --prefix "$1" >/dev/null
}

# install_shared_c_library NAME [CMAKE OPTION...] installs it in $builds/NAME/prefix.
install_shared_c_library() {
  configure "$1" release "$strict" "${library_only[@]}" "${least_c_library[@]}" -DBUILD_SHARED_LIBS=ON \
    -DCMAKE_INSTALL_LIBDIR=lib "${@:2}"
  build "$1"
  cmake --install "$builds/$1" --prefix "$builds/$1/prefix" >/dev/null
}

# build_c_consumer NAME [CMAKE OPTION...]
build_c_consumer() {
  cmake -S test/packaging/c_consumer -B "$builds/$1" -G Ninja --log-level=WARNING "${@:2}" >/dev/null
  build "$1"
}

# run_c_consumers PREFIX runs the C example against a library installed under $builds, as pkg-config and as CMake find it.
run_c_consumers() {
  local flags name=${1#"$builds/"}/consumer
  read -ra flags < <(PKG_CONFIG_PATH=$1/lib/pkgconfig pkg-config --cflags --libs nnpool-c)
  gcc -std=c99 "${warnings[@]}" docs/examples/c_call.c "${flags[@]}" -o "$1/c_call"
  LD_LIBRARY_PATH=$1/lib "$1/c_call"
  build_c_consumer "$name" -DCMAKE_PREFIX_PATH="$1"
  "$builds/$name/c_call"
}

step_c_library() {
  install_packages pkg-config
  rm -rf "$builds/c"
  install_release "$builds/c/static"
  run_c_consumers "$builds/c/static"

  install_shared_c_library c/shared
  run_c_consumers "$builds/c/shared/prefix"
  local library=$builds/c/shared/prefix/lib/libnnpool_c.so needed
  nm --dynamic --defined-only --format=just-symbols "$library" | LC_ALL=C sort | diff test/c/exports.txt -
  needed=$(readelf --dynamic "$library" | sed -n '/NEEDED/{/\[lib[cm]\.so\|\[ld-linux/!p}')
  [[ -z $needed ]] || fail "libnnpool_c needs more than the C library:"$'\n'"$needed"

  build_c_consumer c/subdirectory -DSOURCE="$root" "${least_c_library[@]}" -DCMAKE_CXX_FLAGS='-Ofast -std=c++11'
  "$builds/c/subdirectory/c_call"
}

step_dll() {
  install_packages g++-mingw-w64-x86-64-posix wine wine64
  local toolchain=-DCMAKE_TOOLCHAIN_FILE=$root/tools/cmake/toolchains/mingw.cmake prefix=$builds/dll/library/prefix
  rm -rf "$builds/dll"
  # A cross compiler must not see the host's other headers.
  mkdir -p "$builds/dll/include"
  ln -s /usr/include/xsimd "$builds/dll/include/"
  install_shared_c_library dll/library "$toolchain" -DNNPOOL_XSIMD_INCLUDE_DIR="$builds/dll/include" \
    -DNNPOOL_KERNEL_OPTIMIZATION=-O2
  x86_64-w64-mingw32-objdump -p "$prefix/bin/libnnpool_c.dll" | sed -n 's/^\t\[ *[0-9]*\] \(\w*\)$/\1/p' |
    LC_ALL=C sort | diff test/c/exports.txt -
  build_c_consumer dll/consumer "$toolchain" -DCMAKE_PREFIX_PATH="$prefix"
  # The C++ run-time DLLs are not on this path, so the program starts only if the library needs none.
  WINEPREFIX=$builds/dll/wine WINEPATH=$prefix/bin WINEDEBUG=-all \
    WINEDLLOVERRIDES='mscoree=;mshtml=;winemenubuilder.exe=d' wine "$builds/dll/consumer/c_call.exe"
}

# The module links the release build's C library, since compiling the kernels again would take minutes.
step_python() {
  install_packages python3-dev
  install_release "$builds/python-prefix"
  install_python_packages "${root}[test]" --config-settings=cmake.define.NNPOOL_WERROR=ON \
    --config-settings=cmake.define.NNPOOL_INSTALLED_PREFIX="$builds/python-prefix"
  pytest -q -p no:cacheprovider
}

# A wheel, and then a git URL, each into a fresh environment and used from another folder.
step_python_wheel() {
  install_packages git python3-dev python3-venv
  local work=$builds/wheel source
  rm -rf "$work"
  python3 -m venv "$work/venv"
  "$work/venv/bin/pip" wheel -q --no-deps --wheel-dir "$work" "$root"
  snapshot_repository "$work/repository"
  cd "$work" || return
  for source in nnpool-*.whl "git+file://$work/repository"; do
    python3 -m venv --clear venv
    venv/bin/pip install -q "$source"
    expect_output '[[[1. 3.]]]' venv/bin/python -c \
      "import nnpool, numpy; print(nnpool.pool(numpy.arange(4, dtype='f').reshape(1, 1, 4), 'max', kernel=2, stride=2))"
  done
}

step_torch() {
  docs/examples/sentences/run
  "$builds/conda/torch/bin/python" -m pytest -q -p no:cacheprovider test/python/torch_test.py
}

step_ggml() {
  docs/examples/ggml/run
  project_files '*.c' | grep '/ggml/' | run_tidy -- -I"$root/include" -isystem "${GGML_PREFIX:-$builds/conda/ggml}/include"
}

step_conan() {
  install_python_packages 'conan==2.*'
  export CONAN_HOME=$builds/conan
  rm -rf "$CONAN_HOME"
  conan profile detect -vquiet
  conan create -vwarning --no-remote test/packaging/local_xsimd
  conan create -vwarning --no-remote . -c tools.cmake.cmake_layout:test_folder="$CONAN_HOME/test" \
    -c tools.cmake.cmaketoolchain:user_presets=
}

step_vcpkg() {
  install_packages pkg-config
  install_conda_packages "$builds/conda/vcpkg" vcpkg
  export VCPKG_ROOT=$builds/conda/vcpkg/share/vcpkg VCPKG_FORCE_SYSTEM_BINARIES=1 VCPKG_DISABLE_METRICS=1
  local work=$builds/vcpkg
  rm -rf "$work"
  "$builds/conda/vcpkg/bin/vcpkg" install nnpool --overlay-ports={tools/vcpkg,test/packaging/local_xsimd} \
    --no-downloads --binarysource=clear --x-install-root="$work/installed"
  cmake -S test/packaging/test_package -B "$work/consumer" -G Ninja --log-level=WARNING \
    -DCMAKE_TOOLCHAIN_FILE="$VCPKG_ROOT/scripts/buildsystems/vcpkg.cmake" -DVCPKG_INSTALLED_DIR="$work/installed" >/dev/null
  build vcpkg/consumer
  "$work/consumer/consumer"
}
