#!/usr/bin/env bash
# nnpool-bench has its rows, runs each kind, and takes a user's layers. No time is looked at.
# shellcheck source=test/tools/reader.sh
source "$(dirname "$0")/reader.sh"
# shellcheck source=test/tools/expect.sh
source "$(dirname "$0")/expect.sh"

for type in f32 f16 bf16 s8 u8 s16; do
  expect 0 "run/lenet5_pool1/$type/last/scalar" --benchmark_list_tests --benchmark_filter=scalar
  expect 0 "indices/mvit_v2_skip/$type/first/scalar" --benchmark_list_tests --benchmark_filter=scalar
done
expect 0 bytes_per_second --benchmark_min_time=0 --benchmark_filter='lenet5|^microkernel/'
expect 0 'no successor' --benchmark_min_time=0 --benchmark_filter='^kernel/.*/u8/scalar'
expect 0 over_plan= --benchmark_min_time=0 --benchmark_filter=tiny_row
expect 0 'geo. mean' --plain --passes 1 --filter 'cmsis|lenet5|dscnn|(grn|pvt_v2.*|mvit.*)/(bf16/first|s8/last)'
expect 2 'matches no layer' --plain --filter no_such_layer
expect 2 'excludes' --plain --limits
expect 2 'Failed to match' --benchmark_filter=no_such_row
for row in masked/masked_sum/bf16/first/scalar run/real_mean/f16_to_f32/last/scalar indices32/least_in_memory/u8; do
  expect 0 "$row" --layers "$(dirname "$cases")/engine_cases.jsonl" --benchmark_min_time=0 --benchmark_filter="^$row"
done
expect 0 masked/sentence_mean --layers "$(dirname "$cases")/../../bench/engine_layers.jsonl" --benchmark_list_tests

save_untidily
expect 0 'run/requantised_adaptive/f16/last/scalar' --layers saved.jsonl --benchmark_min_time=0
expect 2 'Failed to match' --layers saved.jsonl --benchmark_filter='resnet50|^fixed|stride_of_zero'
without_data='1!d; s/,"input".*/}/'
edit "$without_data"
expect 0 'plan/max_with_indices/s8/first' --layers edited.jsonl --benchmark_list_tests

malformed() { edit "$1" && expect 2 "$2" --layers edited.jsonl; }
malformed '3s/"kernel"/"kernal"/' 'edited.jsonl:3: unknown key "kernal"'
malformed '3s/\[1,2,4\]/[1,2]/' ':3: input: wrong count'
malformed '3s/"kernel":\[3\]/"kernel":[0]/' ':3: refused: '
malformed "$without_data; s/1,1,2,4/1,1,16384,16385/" ':1: a tensor is over the limit of 268435456 elements'
malformed '11!d' ':1: the file holds only refusals'
malformed 'd' ':1: the file holds no case'
check_reader --layers
sed '1,2s/"name":"/&@/' "$cases" | inflate n >edited.jsonl
expect_briefly 0 'nn...line_2/f32/last/scalar' --layers edited.jsonl --benchmark_list_tests \
  --benchmark_filter='^run/n+\.\.\.line_./f32/last/scalar'
expect 2 'absent.jsonl: cannot be read' --layers absent.jsonl
expect 2 '--layer' --layer saved.jsonl
