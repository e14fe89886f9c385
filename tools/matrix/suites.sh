# shellcheck shell=bash disable=SC2154  # builds and jobs come from tools/common.sh
# Steps that run the test suite, or the part of it that makes their point, in one configuration each.

strict=-DNNPOOL_WERROR=ON
tests_only=("$strict" -DNNPOOL_BUILD_TOOLS=OFF -DNNPOOL_BUILD_BENCHMARKS=OFF)
# Emulated, instrumented and unoptimised code runs many times slower, and gets fewer random calls and layers.
few_calls=500
few_wide_calls=2
few_layers=6

# run_slow_suite NAME PRESET [CMAKE OPTION...]
run_slow_suite() {
  configure "$@" "$strict"
  build "$1"
  NNPOOL_CALLS=$few_calls NNPOOL_WIDE_CALLS=$few_wide_calls NNPOOL_GENERAL_LAYERS=$few_layers \
    run_ctest "$1" --label-exclude large
}

step_release() { tools/run-tests "$strict"; }

step_benchmarks() {
  configure release release "$strict" -DNNPOOL_BUILD_BENCHMARKS=ON
  build release nnpool-bench
  run_ctest release --tests-regex '^tools_(bench|limits)$'
}

step_large() {
  configure release release "$strict"
  build release nnpool-tests nnpool-simd-test
  run_ctest release --label-regex large
}

# build_sanitized [TARGET...]
build_sanitized() {
  install_packages clang libclang-rt-dev
  configure sanitizer sanitizer "$strict" -DNNPOOL_BUILD_C=ON
  build sanitizer "$@"
}

step_sanitizer() {
  build_sanitized nnpool-random-test nnpool-fuzz nnpool-fuzz-c nnpool-check
  NNPOOL_CALLS=$few_calls NNPOOL_WIDE_CALLS=$few_wide_calls \
    run_ctest sanitizer --tests-regex '^(random|fuzz|fuzz-c|tools_check)$'
}

# Unoptimised kernels build sooner, but are too slow for the large tests.
step_sanitizer_all() {
  install_packages clang libclang-rt-dev
  configure sanitizer-all sanitizer "$strict" -DNNPOOL_BUILD_C=ON -DNNPOOL_KERNEL_OPTIMIZATION=-O1
  build sanitizer-all
  run_ctest sanitizer-all
}

# This build also does without cpuinfo, so that both ways of detecting the CPU are tried.
unoptimised=(-DCMAKE_CXX_FLAGS_DEBUG= -DNNPOOL_BUILD_BENCHMARKS=OFF -DNNPOOL_USE_CPUINFO=OFF)
step_debug() { run_slow_suite debug debug "${unoptimised[@]}"; }

# Each compiler lays out its unoptimised frames in its own way, and clang's are the largest.
step_clang_stack() {
  install_packages clang
  configure clang-debug debug "${tests_only[@]}" "${unoptimised[@]}" -DCMAKE_CXX_COMPILER=clang++
  build clang-debug nnpool-tests
  "$builds/clang-debug/bin/nnpool-tests" --gtest_filter='*Stack*' --gtest_brief=1
}

# run_cross_suite PRESET TRIPLET
run_cross_suite() {
  install_packages "g++-$2" qemu-user googletest
  run_slow_suite "$1" "$1"
}

# Only the random calls, since a whole suite takes ten minutes under emulation.
step_aarch64() {
  install_packages g++-aarch64-linux-gnu qemu-user googletest
  configure aarch64 aarch64 "$strict"
  build aarch64 nnpool-random-test nnpool-check
  NNPOOL_CALLS=$few_calls NNPOOL_WIDE_CALLS=$few_wide_calls run_ctest aarch64 --tests-regex '^(random|tools_check)$'
}

step_aarch64_all() { run_cross_suite aarch64 aarch64-linux-gnu; }
step_armv7() { run_cross_suite armv7 arm-linux-gnueabihf; }
step_i686() { run_cross_suite i686 i686-linux-gnu; }
step_riscv64() { run_cross_suite riscv64 riscv64-linux-gnu; }

# run_on_cpu NAME MODEL INSTRUCTION_SETS: the build finds just those on that CPU, and is right on each.
run_on_cpu() {
  echo "-- $1 on $2"
  # check=off: no warning for each feature of the model that qemu lacks.
  local bin=$builds/$1/bin qemu=(qemu-x86_64 -cpu "$2,check=off")
  expect_output "instruction sets: $3"$'\n11 passed, 0 failed, 0 skipped' \
    "${qemu[@]}" "$bin/nnpool-check" test/tools/cases.jsonl
  # sed drops the table of kernels reached.
  NNPOOL_CALLS=100 NNPOOL_WIDE_CALLS=1 \
    "${qemu[@]}" "$bin/nnpool-random-test" --gtest_filter='*RandomCalls*' --gtest_brief=1 |
    sed -E '/^  [a-z0-9_]+ +(scalar|sse2) [0-9]/d'
  "${qemu[@]}" "$bin/example_q_format" >/dev/null
}

build_for_old_cpus() {
  install_packages qemu-user
  configure "$@" "$strict"
  build "$1" nnpool-check nnpool-random-test example_q_format
}

step_old_cpu() {
  build_for_old_cpus release release
  run_on_cpu release Nehalem 'scalar sse2'
}

step_old_cpus() {
  build_for_old_cpus release release
  build_for_old_cpus debug debug "${unoptimised[@]}"
  local name model
  for name in release debug; do
    for model in core2duo Nehalem SandyBridge Haswell,-{f16c,xsave}; do run_on_cpu "$name" "$model" 'scalar sse2'; done
    run_on_cpu "$name" Haswell 'scalar sse2 avx2'
  done
}

step_threads() {
  configure threads release "${tests_only[@]}" -DNNPOOL_TYPES='f32;u8' -DNNPOOL_KERNEL_OPTIMIZATION=-O1 \
    -DCMAKE_CXX_FLAGS=-fsanitize=thread
  build threads nnpool-threads-test
  run_ctest threads --tests-regex '^threads$'
}

# run_header_mode NAME TYPES [CMAKE OPTION...]
run_header_mode() {
  configure "$1" release "${tests_only[@]}" -DNNPOOL_TESTED_TARGET=nnpool::nnpool -DNNPOOL_TYPES="$2" "${@:3}"
  build "$1" nnpool-random-test
  run_ctest "$1" --tests-regex '^random$'
}

# With the headers alone, the kernels take a user's flags. The reference is exact for integers, so these two show that
# such flags change no bit.
step_native() { run_header_mode native 's8;f32' -DCMAKE_CXX_FLAGS_RELEASE='-O3 -march=native -ffp-contract=fast'; }

step_contracted() {
  install_packages clang
  local flags='-O2 -ffp-contract=fast'
  [[ $(uname -m) != x86_64 ]] || flags+=' -mavx2 -mfma'
  run_header_mode contracted 'u8;s16;f16' -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_CXX_STANDARD=20 \
    -DCMAKE_CXX_FLAGS_RELEASE="$flags"
}

step_newest_xsimd() {
  local prefix=$builds/conda/xsimd preset presets=(release)
  install_conda_packages "$prefix" xsimd
  grep 'define XSIMD_VERSION' "$prefix/include/xsimd/config/xsimd_config.hpp"
  if [[ $(uname -m) == x86_64 ]]; then
    install_packages g++-arm-linux-gnueabihf qemu-user googletest
    presets+=(armv7)
  fi
  for preset in "${presets[@]}"; do
    configure "xsimd-$preset" "$preset" "${tests_only[@]}" -DNNPOOL_TYPES='f16;u8;s16;fixed' \
      -DCMAKE_CXX_STANDARD=20 -DNNPOOL_XSIMD_INCLUDE_DIR="$prefix/include"
    build "xsimd-$preset" nnpool-random-test example_q_format
    NNPOOL_CALLS=$few_calls NNPOOL_WIDE_CALLS=$few_wide_calls \
      run_ctest "xsimd-$preset" --tests-regex '^(random|example_q_format)$'
  done
}

# A million calls over the six types, and 42,000 larger layers for the general kernel and the strips.
step_random_long() {
  configure release release "$strict"
  build release nnpool-random-test nnpool-tests
  NNPOOL_CALLS=166667 NNPOOL_WIDE_CALLS=2000 "$builds/release/bin/nnpool-random-test"
  NNPOOL_GENERAL_LAYERS=1000 "$builds/release/bin/nnpool-tests" --gtest_filter='*GeneralKernel*:*StripKernels*' \
    --gtest_brief=1
}

step_fuzz_long() {
  build_sanitized nnpool-fuzz nnpool-fuzz-c
  local fuzzer
  for fuzzer in fuzz fuzz-c; do
    mkdir -p "$builds/$fuzzer-corpus"
    "$builds/sanitizer/bin/nnpool-$fuzzer" -max_total_time="${NNPOOL_FUZZ_SECONDS:-1200}" -max_len=256 -len_control=0 \
      -print_final_stats=1 -artifact_prefix="$builds/" "$builds/$fuzzer-corpus"
  done
}
