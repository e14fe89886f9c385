# shellcheck shell=bash
# For scripts that test a program. Their arguments are its command, which may begin with an emulator.

set -euo pipefail
program=("$@")
cases=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)/cases.jsonl
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# expect STATUS TEXT [ARGUMENT...]: the program exits with STATUS, and prints TEXT somewhere.
expect() {
  local status=0 output
  output=$("${program[@]}" "${@:3}" 2>&1) || status=$?
  [[ $status == "$1" && $output == *"$2"* ]] && return
  printf 'line %s: wanted status %s and "%s", got status %s and:\n%s\n' "${BASH_LINENO[-2]}" "$1" "$2" "$status" "$output"
  exit 1
}

# Writes the sample cases to edited.jsonl, changed by a sed script.
edit() { sed "$1" "$cases" >edited.jsonl; }

# Writes them to saved.jsonl as an editor might: a byte-order mark, CRLF, blank lines and no last newline.
save_untidily() { printf '\xEF\xBB\xBF%s' "$(sed '$!s/$/\r\n \r/' "$cases")" >saved.jsonl; }
