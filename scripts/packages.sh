# The Debian packages that ./dev needs, and how it gets them.
# shellcheck shell=bash disable=SC2034

build_packages=(
  cmake ninja-build ccache g++
  clang-22 lld-22 llvm-22 llvm-22-dev libmlir-22-dev mlir-22-tools libclc-22
  libclang-22-dev libclang-cpp22-dev
  libfmt-dev libxxhash-dev nlohmann-json3-dev libzstd-dev liblz4-dev zlib1g-dev libdw-dev
  libopenblas-pthread-dev libkissfft-dev
  spirv-tools spirv-headers glslang-tools libvulkan-dev
  python3-dev python3-venv
)
packaging_packages=(dpkg-dev file)
test_packages=(
  libgtest-dev libgmock-dev llvm-22-tools clang-tools-22 libmpfr-dev chromium-headless-shell
  vulkan-validationlayers mesa-vulkan-drivers
  "${packaging_packages[@]}"
)
sanitizer_packages=(libclang-rt-22-dev)
lint_packages=(clang-format-22 clang-tidy-22 git)
# A toolchain from rustup serves as well.
command -v cargo >/dev/null || test_packages+=(rustc-web cargo-web)
command -v cargo-clippy >/dev/null || lint_packages+=(rustfmt-web rust-web-clippy)
bench_packages=(ocl-icd-opencl-dev oclgrind binutils time)

# What comes from PyPI, into an environment of the checkout's own.
python_environment=$(realpath -m "$(dirname "${BASH_SOURCE[0]}")/../build/venv")
python_build_packages=(nanobind==3.1.0)
# Only its headers are used, so it comes without what it depends on. The first is the nearest to
# CUDA 13.0's: later headers include less, which breaks programs.
cccl_packages=("cuda-cccl==0.3.0; python_version < '3.14'" "cuda-cccl==1.0.2; python_version >= '3.14'")
python_test_packages=(numpy==2.2.6 pytest==9.2.0 pytest-xdist==3.9.0 pexpect==4.9.0 debugpy==1.8.17)
python_lint_packages=(ruff==0.14.0 mypy==1.18.2)
python_packaging_packages=(scikit-build-core==1.2.1 auditwheel==6.4.2 patchelf==0.17.2.4)

# [PIP_NO_DEPS=1] require_python_packages REQUIREMENT...
require_python_packages() {
  local stamps=$python_environment/installed name missing=()
  [[ -x $python_environment/bin/pip ]] || python3 -m venv --clear "$python_environment"
  for name; do
    grep -qsxF "$name" "$stamps" || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  echo "dev: installing ${missing[*]} from PyPI" >&2
  "$python_environment/bin/pip" install -q --disable-pip-version-check "${missing[@]}" >&2
  printf '%s\n' "${missing[@]}" >>"$stamps"
}

require_build_python() {
  require_python_packages "${python_build_packages[@]}"
  PIP_NO_DEPS=1 require_python_packages "${cccl_packages[@]}"
}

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
