#!/usr/bin/env bash
# Checks the given files, or all of them. `./dev lint` prepares build/ and calls this.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# files PATTERN: the chosen files whose path matches the regular expression.
chosen=("$@")
files() {
  git ls-files --cached --others --exclude-standard -- "${chosen[@]}" | grep -E "$1" |
    while read -r file; do [[ ! -f $file ]] || echo "$file"; done || true
}

python_tools=build/venv
lint_python() {
  local all typed
  mapfile -t all < <(files '\.py$|^bench/compare$')
  mapfile -t typed < <(files '\.py$|^bench/compare$' | grep -v '^tests/')
  ((${#all[@]})) || return 0
  "$python_tools/bin/ruff" format --check -q "${all[@]}" &&
    "$python_tools/bin/ruff" check -q "${all[@]}" || return
  ((${#typed[@]})) || return 0
  "$python_tools/bin/mypy" --no-error-summary --cache-dir build/mypy "${typed[@]}"
}

lint_rust() {
  local all
  mapfile -t all < <(files '\.rs$')
  ((${#all[@]})) || return 0
  rustfmt --check "${all[@]}" && scripts/clippy.sh
}

status=0
files '\.(cpp|h|hpp|inc|cu|cuh|hip|js)$' |
  xargs -r -d '\n' clang-format-22 --dry-run --Werror || status=1
python3 -B scripts/layers.py || status=1
lint_python || status=1
lint_rust || status=1
files '\.cpp$' | xargs -r -d '\n' python3 scripts/tidy.py || status=1
((status)) && echo "lint: failed" >&2 || echo "lint: clean"
exit $status
