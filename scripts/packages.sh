# The Debian packages that ./dev needs, and how it gets them.
# shellcheck shell=bash disable=SC2034

build_packages=(
  cmake ninja-build ccache g++
  clang-22 lld-22 llvm-22 llvm-22-dev libmlir-22-dev mlir-22-tools libclc-22
  libclang-22-dev libclang-cpp22-dev
  libfmt-dev libxxhash-dev nlohmann-json3-dev libzstd-dev liblz4-dev zlib1g-dev libdw-dev
)
packaging_packages=(dpkg-dev file)
test_packages=(
  libgtest-dev libgmock-dev llvm-22-tools clang-tools-22 python3 libmpfr-dev chromium-headless-shell
  "${packaging_packages[@]}"
)
sanitizer_packages=(libclang-rt-22-dev)
lint_packages=(clang-format-22 clang-tidy-22 git python3-venv)
# A toolchain from rustup serves as well.
command -v cargo >/dev/null || test_packages+=(rustc-web cargo-web)
command -v cargo-clippy >/dev/null || lint_packages+=(rustfmt-web rust-web-clippy)
bench_packages=(python3 ocl-icd-opencl-dev oclgrind binutils time)

# require_packages NAME...: installs the missing ones on Debian; elsewhere lists what is needed.
require_packages() {
  if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    command -v clang++-22 >/dev/null && command -v cmake >/dev/null &&
      command -v ninja >/dev/null && return
    echo "dev: this is not Debian. Install your system's equivalents of these packages:" >&2
    printf '  %s\n' "$@" >&2
    exit 2
  fi

  local installed name missing=() as_root=()
  installed=$(dpkg-query -W -f '${Package} ${db:Status-Status}\n' "$@" 2>/dev/null || true)
  for name; do
    grep -qxF "$name installed" <<<"$installed" || missing+=("$name")
  done
  ((${#missing[@]})) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "dev: packages are missing and sudo is not there. As root, run:" >&2
      echo "  apt-get install ${missing[*]}" >&2
      exit 2
    fi
    as_root=(sudo)
  fi
  echo "dev: installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq >&2 || echo "dev: using the old package lists" >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq -y --no-install-recommends "${missing[@]}" >&2 && return
  echo "dev: could not install ${missing[*]}. LLVM 22 is in Debian 12's security suite." >&2
  exit 2
}
