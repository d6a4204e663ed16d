#!/usr/bin/env bash
# with_prelude.sh COMPILER ARGUMENT...: compiles with a precompiled header, which halves the time.
# ccache calls this only when it misses, so its keys and compile_commands.json know of no such
# header, and every clone shares one cache.
set -euo pipefail

prelude=standard flags=() skips=
for word in "${@:2}"; do
  if [[ $skips ]]; then skips= && continue; fi
  case $word in
    -o | -MT | -MF) skips=1 ;;
    -c | -MD | *.cpp | -I* | -D*LOCKSTEP* | -D*_EXPORTS | -DFUZZ*) ;;
    *) flags+=("$word") ;;
  esac
  case $word in
    -DGTEST_*) prelude=tests ;;
    */llvm*/include) [[ $prelude == tests ]] || prelude=llvm ;;
    # Python's header must come first.
    */python3*) exec "$@" ;;
  esac
done

header=$(realpath --relative-to=. "$(dirname "${BASH_SOURCE[0]}")/../cmake/preludes/$prelude.h")
compiled=preludes/$(cat "${header%/*}"/*.h - <<<"$1 $prelude ${flags[*]}" | md5sum | cut -c-16).pch
mkdir -p preludes
{
  flock 9
  # A new package may have changed the system's headers.
  [[ $compiled -nt /var/lib/dpkg/status && $compiled -nt $header && $compiled -nt $1 ]] ||
    "$1" "${flags[@]}" -fpch-instantiate-templates -Xclang -fno-pch-timestamp -xc++-header "$header" -o "$compiled"
} 9>"$compiled.lock"
exec "$@" -include-pch "$compiled"
