# shellcheck shell=bash disable=SC2154  # root, builds and jobs come from tools/common.sh
# Steps that read the sources. Formats and checks differ between releases of clang, so its tools are pinned to 14.

# Lists the files whose names match a pattern.
project_files() { find .ci bench docs include test tools -type f -name "$1" | sort; }

step_format() {
  install_packages clang-format-14
  project_files '*.[ch]pp' | xargs clang-format-14 --dry-run --Werror
}

step_scripts() {
  install_packages shellcheck
  project_files '*' | xargs grep -lE '^#!/usr/bin/env bash|^# shellcheck shell=' |
    xargs shellcheck --external-sources
  install_python_packages 'ruff==0.17.*' mypy matplotlib numpy
  ruff check --quiet --no-cache
  ruff format --check --no-cache
  project_files '*.py' | xargs mypy --cache-dir "$builds/mypy"
}

step_tidy() {
  install_packages clang-tidy-14 libomp-14-dev
  configure release release -DNNPOOL_WERROR=ON
  local file files=() tidy=(clang-tidy-14 --quiet --config-file=.clang-tidy)
  # Each back end once, and each kind of element once: the other pairs instantiate the same lines.
  for file in avx2_f32 sse2_s8 scalar_bf16 avx2_fixed neon_s8 neon_fixed; do
    [[ ! -f $builds/release/nnpool_dispatch/$file.cpp ]] || files+=("$builds/release/nnpool_dispatch/$file.cpp")
  done
  while read -r file; do
    if grep -qF "\"$root/$file\"" "$builds/release/compile_commands.json"; then files+=("$file"); fi
  done < <(project_files '*.cpp')
  printf '%s\n' "${files[@]}" | xargs -P "$jobs" -n 1 "${tidy[@]}" -p "$builds/release" 2>&1 |
    sed '/ warnings\? generated\.$/d'
}

step_workflows() {
  install_conda_packages "$builds/conda/actionlint" actionlint
  "$builds/conda/actionlint/bin/actionlint" .github/workflows/*.yml
}
