name: Arm benchmark

on:
  workflow_dispatch:
    inputs:
      filter:
        description: A regular expression over the rows of nnpool-bench
        default: ^run/.*/(f32|u8)/

permissions:
  contents: read

jobs:
  benchmark:
    runs-on: ubuntu-24.04-arm
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
      - run: tools/run-tests
      - env:
          FILTER: ${{ inputs.filter }}
        run: build/release/bin/nnpool-bench --benchmark_filter="$FILTER" --benchmark_out=arm-benchmark.json
      - uses: actions/upload-artifact@v6
        with:
          name: arm-benchmark
          path: arm-benchmark.json
