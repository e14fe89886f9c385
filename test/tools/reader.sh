# shellcheck shell=bash disable=SC2154  # cases and program come from expect.sh

# check_reader OPTION checks what case files and layer files share. OPTION comes before the file's name.
check_reader() {
  local option=$1
  # refuses SED_SCRIPT MESSAGE [TEXT]: each @ of the edited file becomes a megabyte of TEXT.
  refuses() {
    sed "$1" "$cases" | inflate "${3:-x}" >edited.jsonl
    expect_briefly 2 "$2" "$option" edited.jsonl
  }

  # The cause is named briefly, however long the text that it quotes.
  refuses '3s/"kernel"/"@"/' 'xx..."'
  refuses '3s/"rel"/"@"/' ':3: tolerance: unknown key "xx'
  refuses '3s/"op"/"@":1,"@":2,"op"/' ':3: repeated key "xx'
  refuses '3s/"op"/"@":[[1]],"op"/' 'xx...: is nested'
  refuses '3s/f32/@/' 'xx..." is not one of: f32'
  refuses '3s/average/@/' ':3: op: expected one of'
  refuses '3s/\[1,1,3\]/[@1]/' ':3: input: wrong count of values: 3 for the shape [1,1,1' 1,
  refuses '3s/"average.*/"@/' 'missing closing quote'
  refuses '3s/1e-5/@/' ':3: not valid JSON: number overflow' 9
  refuses '1,2s/"name":"[a-z_]*/"name":"@/' ':2: name: already used on line 1'

  refuses '2s/"nan"/NaN/' ':2: not valid JSON: column 139: write "nan" in place of the bare NaN'
  refuses '2s/"nan"/nan/' 'column 139: write "nan" in place of the bare nan'
  refuses '2s/"inf"/Infinity/' 'write "inf" in place of the bare Infinity'
  refuses '2s/"-inf"/-Infinity/' 'write "-inf" in place of the bare -Infinity'
  refuses '3s/true/True/' 'write true in place of the bare True'
  refuses '4s/null/None/' 'write null in place of the bare None'
  refuses '3s/:true/ true/' "unexpected true literal; expected ':'"
  refuses '3s/.*/\xBB\xBF/' ':3: not valid JSON'

  edit '11s/$/\x00 and more/'
  expect 2 ':11: not valid JSON: column 158 holds a NUL byte' "$option" edited.jsonl

  # Memory follows the length of a line. A copy of this key for each of its members would take 3 GB.
  {
    printf '{"' && repeat k 32000000 && printf '":{'
    printf '"%s":0,' {1..98} && echo '"99":0}}'
  } >edited.jsonl
  (
    # Sanitizers and emulators reserve far more address space than they use, so they run without the limit.
    if (ulimit -v 1000000 && "${program[@]}" --help) &>/dev/null; then ulimit -v 1000000; fi
    expect_briefly 2 ':1: unknown key "kk' "$option" edited.jsonl
  )
}
