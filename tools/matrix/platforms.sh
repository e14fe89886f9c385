# shellcheck shell=bash disable=SC2154  # root, builds, strict and the counts come from the other scripts
# Steps that run the tests in WebAssembly, on Windows, and without any extension of the compiler.

# Sets `dependencies` to CMake options that find the header-only libraries, in a prefix without the host's other headers.
# The argument is the folder that holds xsimd/.
isolate_dependencies() {
  local prefix=$builds/portable name
  install_packages googletest
  mkdir -p "$prefix/include" "$prefix/share/cmake"
  for name in nlohmann CLI; do ln -sfn "/usr/include/$name" "$prefix/include/$name"; done
  dependencies=(-DFETCHCONTENT_SOURCE_DIR_GOOGLETEST=/usr/src/googletest -DNNPOOL_XSIMD_INCLUDE_DIR="$1"
    -DCMAKE_DISABLE_FIND_PACKAGE_GTest=ON -DNNPOOL_USE_CPUINFO=OFF)
  for name in nlohmann_json CLI11; do
    cp -r "/usr/share/cmake/$name" "$prefix/share/cmake"
    dependencies+=("-D${name}_DIR=$prefix/share/cmake/$name")
  done
}

# configure_wasm NAME [CMAKE OPTION...]
configure_wasm() {
  install_packages emscripten nodejs
  install_conda_packages "$builds/conda/xsimd-14" xsimd=14.2.0
  isolate_dependencies "$builds/conda/xsimd-14/include"
  # Debian's emscripten looks for its JavaScript tools here.
  export NODE_PATH=/usr/share/nodejs
  emcmake cmake -S "$root" -B "$builds/$1" -G Ninja --log-level=WARNING --no-warn-unused-cli "$strict" \
    -DCMAKE_CXX_FLAGS=-msimd128 -DNNPOOL_BUILD_BENCHMARKS=OFF "${dependencies[@]}" "${@:2}" &>"$builds/$1.log" ||
    fail "$(cat "$builds/$1.log")"
}

# Unoptimised, this builds in a fifth of the time.
step_wasm() {
  configure_wasm wasm -DNNPOOL_KERNEL_OPTIMIZATION=-O0 -DCMAKE_CXX_FLAGS_RELEASE= -DNNPOOL_BUILD_TESTS=OFF
  build wasm nnpool-check
  expect_output $'instruction sets: scalar wasm\n16 passed, 0 failed, 0 skipped' \
    node "$builds/wasm/bin/nnpool-check.js" test/tools/{cases,engine_cases}.jsonl
}

# Unpacks Debian's source of Google Benchmark into the folder, and leaves the machine's own lists of packages alone.
fetch_benchmark_source() {
  [[ ! -d $1 ]] || return 0
  local work=$1.download
  local apt=(apt-get -qq -o "Dir::State::Lists=$work/lists" -o "Dir::Etc::SourceList=$work/debian.sources"
    -o Dir::Etc::SourceParts=- -o APT::Sandbox::User="$(id -un)")
  mkdir -p "$work/lists/partial"
  sed 's/^Types: deb$/Types: deb-src/' /etc/apt/sources.list.d/debian.sources >"$work/debian.sources"
  (cd "$work" && "${apt[@]}" update && "${apt[@]}" source --download-only benchmark)
  mkdir "$1" && tar -xf "$work"/benchmark_*.orig.tar.* -C "$1" --strip-components=1
}

step_wasm_all() {
  fetch_benchmark_source "$builds/benchmark-source"
  configure_wasm wasm-all -DNNPOOL_BUILD_BENCHMARKS=ON -DFETCHCONTENT_SOURCE_DIR_BENCHMARK="$builds/benchmark-source"
  build wasm-all
  NNPOOL_CALLS=$few_calls NNPOOL_WIDE_CALLS=$few_wide_calls NNPOOL_GENERAL_LAYERS=$few_layers \
    run_ctest wasm-all --label-exclude large

  # The headers alone: with SIMD128, without it, and with an xsimd that is too old for it.
  local old=$builds/portable/old new=$builds/conda/xsimd-14/include wanted flags
  mkdir -p "$old" && ln -sfn /usr/include/xsimd "$old/xsimd"
  while read -r wanted flags; do
    # shellcheck disable=SC2086  # There are several flags.
    em++ -std=c++17 -O1 -Iinclude $flags -sWASM_ASYNC_COMPILATION=0 test/packaging/best_isa.cpp -o "$builds/best_isa.js"
    expect_output "$wanted" node "$builds/best_isa.js"
  done <<<"wasm -msimd128 -isystem $new
           scalar -isystem $new
           scalar -msimd128 -isystem $old"
}

# NNPOOL_CASES may list more case files, as a pattern.
step_windows() {
  install_packages g++-mingw-w64-x86-64-posix wine wine64
  mkdir -p "$builds/portable/old" && ln -sfn /usr/include/xsimd "$builds/portable/old/xsimd"
  isolate_dependencies "$builds/portable/old"
  export WINEPREFIX=$builds/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree=;mshtml=;winemenubuilder.exe=d'
  configure windows release "$strict" "${dependencies[@]}" -DNNPOOL_BUILD_BENCHMARKS=OFF -DCMAKE_EXE_LINKER_FLAGS=-static \
    -DCMAKE_TOOLCHAIN_FILE="$root/tools/cmake/toolchains/mingw.cmake"
  build windows
  wineboot &>/dev/null
  NNPOOL_CALLS=$few_calls NNPOOL_WIDE_CALLS=$few_wide_calls NNPOOL_GENERAL_LAYERS=$few_layers \
    run_ctest windows --label-exclude large
  # shellcheck disable=SC2086  # The pattern is to be expanded.
  wine "$builds/windows/bin/nnpool-check.exe" test/tools/{cases,engine_cases}.jsonl ${NNPOOL_CASES:-}
}

# What a compiler without g++'s extensions would see. -mxsave lets detection use the intrinsic that MSVC has.
step_standard_only() {
  local flags="-DNNPOOL_STANDARD_ONLY -DNNPOOL_NO_GUARD_PAGES -include $root/test/packaging/poison_extensions.hpp"
  [[ $(uname -m) != x86_64 ]] || flags+=' -mxsave'
  configure standard-only release "${tests_only[@]}" -DNNPOOL_USE_CPUINFO=OFF -DNNPOOL_KERNEL_OPTIMIZATION=-O1 \
    -DCMAKE_CXX_FLAGS_RELEASE="$flags"
  build standard-only
  NNPOOL_CALLS=$few_calls NNPOOL_WIDE_CALLS=$few_wide_calls NNPOOL_GENERAL_LAYERS=$few_layers \
    run_ctest standard-only --label-exclude large
}
