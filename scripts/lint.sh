# shellcheck shell=bash
# The linters and formatters behind ./dev lint and ./dev format. Sourced from the repository root.

cache="${XDG_CACHE_HOME:-$HOME/.cache}/discern-dev"
python_tools="$cache/linters/bin"

need_linters() {
  need_debian_packages clang-format-19 clang-tidy-19 shellcheck
  need_python_packages "$cache/linters" scripts/linters.txt
}

# Sets `files` to those under `paths` whose name matches $1; fails when there are none.
select_files() {
  local file
  files=()
  while read -r file; do
    [[ ! -f $file ]] || files+=("$file")
  done < <(git ls-files --cached --others --exclude-standard -- "${paths[@]}" | grep -E "$1")
  ((${#files[@]}))
}

# clang-tidy takes seconds a file, so it skips one that has passed here with the same text and header.
tidy_if_changed() {
  local inputs=(.clang-tidy "$2") stamp
  [[ ! -f ${2%.cc}.h ]] || inputs+=("${2%.cc}.h")
  stamp="$1/$(cat "${inputs[@]}" | sha256sum | cut -c1-32)"
  [[ -e $stamp ]] || { clang-tidy-19 -p build --quiet "$2" 2>/dev/null && touch "$stamp"; }
}
export -f tidy_if_changed

lint() {
  local paths=("${@:-.}") failed=0 folder
  need_linters
  if select_files '^dev$|^\.ci/run$|\.sh$'; then shellcheck -x "${files[@]}" || failed=1; fi
  if select_files '\.py$'; then
    "$python_tools/ruff" check -q "${files[@]}" || failed=1
    "$python_tools/ruff" format -q --diff "${files[@]}" || failed=1
    for folder in $(printf '%s\n' "${files[@]%/*}" | sort -u); do
      "$python_tools/mypy" --no-error-summary "$folder"/*.py || failed=1
    done
  fi
  if select_files '\.(tsx?|mjs)$'; then
    need_npm_packages .
    npx biome check --error-on-warnings "${files[@]}" || failed=1
  fi
  if select_files '^plugin/.*\.tsx?$'; then npx tsc --noEmit || failed=1; fi
  if select_files '^lab/.*\.tsx?$'; then
    need_npm_packages lab
    npx tsc --noEmit -p lab || failed=1
  fi
  if select_files '\.(cc|h)$'; then clang-format-19 --dry-run -Werror "${files[@]}" || failed=1; fi
  if select_files '\.cc$'; then
    configure
    mkdir -p "$cache/tidy"
    printf '%s\n' "${files[@]}" |
      xargs -P "${job_count:?}" -n 1 bash -c 'tidy_if_changed "$@"' tidy "$cache/tidy" || failed=1
  fi
  ((failed == 0)) && say "lint passed"
}

format() {
  local paths=("${@:-.}")
  need_linters
  if select_files '\.(cc|h)$'; then clang-format-19 -i "${files[@]}"; fi
  if select_files '\.py$'; then
    "$python_tools/ruff" check -q --select I --fix "${files[@]}"
    "$python_tools/ruff" format -q "${files[@]}"
  fi
  if select_files '\.(tsx?|mjs)$'; then
    need_npm_packages .
    npx biome check --write "${files[@]}"
  fi
}
