# shellcheck shell=bash disable=SC2154  # root, builds and jobs come from tools/common.sh
# Steps that use nnpool from outside, as an engine would.

library_only=(-DNNPOOL_BUILD_TESTS=OFF -DNNPOOL_BUILD_TOOLS=OFF -DNNPOOL_BUILD_BENCHMARKS=OFF)

# expect_output TEXT COMMAND...
expect_output() {
  local output
  output=$("${@:2}")
  [[ $output == "$1" ]] || fail "${*:2} printed '$output', not '$1'"
}

# build_consumer NAME [CMAKE OPTION...] builds test/packaging/consumer for both targets, and runs it.
build_consumer() {
  local name=packaging/$1
  echo "-- $1"
  cmake -S test/packaging/consumer -B "$builds/$name" -G Ninja --log-level=WARNING -DNNPOOL_TYPES=f32 \
    -DNNPOOL_KERNEL_OPTIMIZATION=-O0 "${@:2}" >/dev/null
  build "$name"
  "$builds/$name/consumer_nnpool"
  "$builds/$name/consumer_dispatch"
}

# compile_consumer NAME FLAG... does the same without CMake.
compile_consumer() {
  echo "-- $1"
  g++ -std=c++17 "${@:2}" test/packaging/consumer/{pool_layer,main}.cpp -o "$builds/packaging/$1"
  "$builds/packaging/$1"
}

step_packaging() {
  install_packages git pkg-config
  local work=$builds/packaging flags
  rm -rf "$work"
  configure packaging/nnpool release "${library_only[@]}"

  cmake --install "$work/nnpool" --prefix "$work/prefix" >/dev/null
  build_consumer installed -DFROM=package -DCMAKE_PREFIX_PATH="$work/prefix" -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_CXX_FLAGS_DEBUG=
  build packaging/installed consumer_testing
  "$work/installed/consumer_testing" --gtest_brief=1

  mv "$work/prefix" "$work/moved prefix"
  build_consumer moved -DFROM=package -DCMAKE_PREFIX_PATH="$work/moved prefix" -DNNPOOL_USE_CPUINFO=OFF \
    -DCMAKE_CXX_FLAGS=-march=native

  cpack --config "$work/nnpool/CPackConfig.cmake" -B "$work/cpack" >/dev/null
  mkdir "$work/unpacked"
  tar -xf "$work"/cpack/nnpool-*.tar.gz -C "$work/unpacked" --strip-components=1
  build_consumer archive -DFROM=package -DCMAKE_PREFIX_PATH="$work/unpacked"

  build_consumer subdirectory -DFROM=subdirectory -DSOURCE="$root" -DCMAKE_UNITY_BUILD=ON \
    -DCMAKE_INTERPROCEDURAL_OPTIMIZATION=ON

  # A repository made on the spot holds the working tree's changes, which the checkout's own history would not.
  git init -q -b main "$work/repository"
  cp -r CMakeLists.txt include tools "$work/repository"
  git -C "$work/repository" add .
  git -C "$work/repository" -c user.name=test -c user.email=test@example.com commit -qm snapshot
  build_consumer fetched -DFROM=git -DSOURCE="file://$work/repository" -DBUILD_SHARED_LIBS=ON

  read -ra flags < <(PKG_CONFIG_PATH="$work/unpacked/share/pkgconfig" pkg-config --cflags nnpool)
  compile_consumer pkg-config "${flags[@]}"
  compile_consumer bare -Iinclude
}

# Each public header alone, with both compilers, both standards and both targets.
step_headers() {
  install_packages clang
  local warnings=(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror) line way header
  for line in 'g++ -std=c++17' 'clang++ -std=c++20' 'g++ -std=c++20 -DNNPOOL_DISPATCH' \
    'clang++ -std=c++17 -DNNPOOL_DISPATCH'; do
    echo "-- $line"
    read -ra way <<<"$line"
    for header in include/nnpool/{*,compat/*,testing/*_tester}.hpp; do echo "$header"; done |
      xargs -P "$jobs" -I HEADER "${way[@]}" "${warnings[@]}" -Iinclude -fsyntax-only -include HEADER -x c++ /dev/null
    # Most warnings in a template appear only once it is instantiated.
    "${way[@]}" "${warnings[@]}" -Iinclude -fsyntax-only test/packaging/every_call.cpp
  done
}

step_onnxruntime() { BUILD_DIR=$builds/onnxruntime docs/examples/onnxruntime/run --test; }
