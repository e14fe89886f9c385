# shellcheck shell=bash disable=SC2154  # root, builds, jobs and warnings come from the other scripts
# Steps that run test/cortex_m on emulated microcontrollers.

cortex_m_packages=(gcc-arm-none-eabi libnewlib-arm-none-eabi libstdc++-arm-none-eabi-dev)

# configure_cortex_m NAME CORE OPTIMISATION TYPES
configure_cortex_m() {
  install_packages "${cortex_m_packages[@]}" qemu-system-arm
  echo "-- Cortex-${2^^} at $3"
  cmake -S "$root/test/cortex_m" -B "$builds/$1" -G Ninja --log-level=WARNING \
    --toolchain "$root/tools/cmake/toolchains/cortex-m.cmake" -DNNPOOL_CORE="$2" -DNNPOOL_TYPES="$4" \
    -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE="$3 -DNDEBUG" >/dev/null
}

# run_on_board NAME [CTEST OPTION...] shows what the programs print, which ctest marks with each test's number.
run_on_board() {
  ctest --test-dir "$builds/$1" --verbose --no-tests=error --timeout 300 "${@:2}" |
    sed -nE '/^[0-9]+: (Test |Working |.*nic .* has no peer)/d; s/^[0-9]+: //p; /\*\*\*|tests passed/p'
}

flash_bytes() { arm-none-eabi-size "$1" | awk 'NR == 2 { print $1 + $2 }'; }

# check_flash NAME: each call fits 4 KB, and brings in no floating point and no 64-bit division.
check_flash() {
  local call image bytes helpers
  for call in average_s8 max_s8 average_s16 max_s16; do
    image=$builds/$1/flash_$call
    bytes=$(($(flash_bytes "$image") - $(flash_bytes "$builds/$1/flash_nothing")))
    echo "$call takes $bytes bytes of flash"
    ((bytes <= 4096)) || fail "$call takes more than 4 KB of flash"
    helpers=$(arm-none-eabi-nm "$image" | grep -E '__aeabi_(u?ldivmod|[df]|u?[il]2[df])' || true)
    [[ -z $helpers ]] || fail "$call links these:"$'\n'"$helpers"
  done
}

# check_cortex_m_plans NAME
check_cortex_m_plans() {
  build "$1" plans_nnpool plans_dispatch
  run_on_board "$1" --label-regex plans
}

step_cortex_m() {
  local core
  for core in m0 m4 m55; do
    configure_cortex_m "cortex-$core" "$core" -O2 's8;fixed'
    build "cortex-$core"
    run_on_board "cortex-$core" --label-exclude plans
    check_flash "cortex-$core"
  done
  check_cortex_m_plans cortex-m4
  # There std::int32_t is long, and std::ptrdiff_t is int.
  arm-none-eabi-g++ -std=c++17 -mthumb -mcpu=cortex-m4 "${warnings[@]}" -fno-exceptions -fno-rtti -Iinclude \
    -fsyntax-only test/packaging/every_call.cpp
}

step_cortex_m_all() {
  local core level
  for core in m0 m4 m55; do
    for level in -O0 -O3 -Os; do
      configure_cortex_m "cortex-$core$level" "$core" "$level" 's8;s16;f32;fixed'
      build "cortex-$core$level" check_calls
      run_on_board "cortex-$core$level" --tests-regex check_calls
    done
    check_cortex_m_plans "cortex-$core-Os"
  done
}

# clang-tidy reads each back end of the lean kernels, with the cross compiler's C and C++ libraries.
tidy_cortex_m() {
  install_packages "${cortex_m_packages[@]}"
  local flags core
  mapfile -t flags < <(arm-none-eabi-g++ -E -Wp,-v -x c++ /dev/null 2>&1 | sed -nE '/\/(newlib|arm-none-eabi\/include)/s/^ /-isystem/p')
  flags+=(-std=c++17 --target=arm-none-eabi -Iinclude -Idocs/examples/cortex_m -DSIDE=after -DTESTS_{s8,fixed})
  project_files '*.cpp' | grep /cortex_m/ | run_tidy -- "${flags[@]}" -mcpu=cortex-m4
  for core in m0 m55; do
    echo test/cortex_m/calls.cpp | run_tidy -- "${flags[@]}" -mcpu="cortex-$core" -mfloat-abi=softfp
  done
}
