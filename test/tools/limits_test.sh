#!/usr/bin/env bash
# nnpool-bench draws its layers, works out their demands and sums up its rows. No time is compared with a threshold.
# shellcheck source=test/tools/expect.sh
source "$(dirname "$0")/expect.sh"

complain() { echo "$1" && exit 1; }

# 4,704 floats become 1,176. One axis takes 2,352 comparisons, and the other 1,176.
expect 0 'lenet5_pool1 f32 first max 1x6x28x28 k2x2 s2x2: reads 18816, writes 4704 and computes 14112 bytes' \
  --limits --list --filter lenet5
# Each of 64 channels takes 63 additions and a division worth 3, in lanes of 2 bytes.
expect 0 'resnet8_head u8 last average 1x8x8x64 global: reads 4096, writes 64 and computes 8448 bytes' \
  --limits --list --filter resnet8
# A long window takes 3 comparisons a cell.
expect 0 'max 1x1x160000 k1601 s1 same: reads 640000, writes 640000 and computes 1920000 bytes' --cliffs --list
# An index adds 8 bytes to an output, and makes each of its 3 comparisons 3 operations.
expect 0 'k2x2 s2x2 indices: reads 12845056, writes 9633792 and computes 28901376 bytes' --cliffs --list
# A stride of 2 with a window of 1 skips three cells in four.
echo '{"name":"skip","op":"max","dtype":"u8","layout":"channels_first","shape":[1,2,8,8],"kernel":[1,1],"stride":[2,2]}' \
  >skip.jsonl
expect 0 'own/first skip u8 first max 1x2x8x8 k1x1 s2x2: reads 32, writes 32 and computes 0 bytes' \
  --limits --list --layers skip.jsonl

# A seed always gives the same layers, and another seed gives others.
expect 0 drawn/ --limits --list --filter ^drawn --seed 2
second=$output
expect 0 "$second" --limits --list --filter ^drawn --seed 2
expect 0 drawn/ --limits --list --filter ^drawn
[[ $output != "$second" ]] || complain 'the seed changes nothing'
(($(sort -u <<<"$output" | wc -l) > 700)) || complain 'too few different layers are drawn'
for kind in {last,first,blocked}\ {f32,f16,bf16,s8,u8,s16} ' k[0-9]+ ' ' k[0-9]+x[0-9]+ ' ' k[0-9]+x[0-9]+x[0-9]+ ' \
  ' global' ' bins' ' d2' ' ceil' ' count_padding' ' clamp' ' requantised' ' tflite:' ' tflite_mean' ' onnxruntime' \
  ' pytorch' 'first.* strides' 'last.* strides' 'max.* nan' 'max.* indices' ' l2 ' ' l3_mean ' 'large.* k[0-9]{3} '; do
  grep -qE "$kind" <<<"$output" || complain "no drawn layer matches '$kind'"
done

# Every row is its time over the greater bound, and the summary is that of the rows.
expect 0 'times a window of 5' --limits --passes 2 --filter 'lenet5|(view|nan|indices) f16 last|large u8 first'
awk '
  function near(a, b) { return a > 0.97 * b - 0.01 && a < 1.03 * b + 0.01 }
  function add(name, ratio) {
    count[name]++; logs[name] += log(ratio); above[name] += (ratio > 8); borderline[name] += (ratio == 8)
    if (ratio > worst[name]) worst[name] = ratio
  }
  /\[/ && $1 + 0 > 0 {
    if (!near($4, $1 / (($2 > $3 ? $2 : $3) + 0.05))) wrong = wrong "\n" $0
    split($5, parts, "/"); add($5, $4); add("all_" parts[1], $4)
  }
  /%$/ {
    sub(/^all /, "all_"); summaries++
    if ($2 != count[$1] || !near($3, exp(logs[$1] / $2)) || $4 != worst[$1]) wrong = wrong "\n" $0
    if (!borderline[$1] && !near($5 + 0, 100 * above[$1] / $2)) wrong = wrong "\n" $0
  }
  END { if (summaries != 8 || wrong) { print summaries " summaries; wrong rows:" wrong; exit 1 } }' <<<"$output"

expect 0 'all own' --limits --passes 1 --layers "$cases"
expect 0 'strides43264x52x7x1' --cliffs --passes 1 --filter view
expect 2 '--filter matches no layer' --limits --filter no_such_layer
expect 2 '--filter is not a regular expression' --limits --filter '('
expect 2 '--filter requires --limits or --cliffs' --filter lenet5
expect 2 '--seed requires --limits' --cliffs --seed 2
expect 2 '--seed' --limits --seed many
expect 2 '--passes' --limits --passes 0
