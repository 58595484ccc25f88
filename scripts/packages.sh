# Sourced by the other scripts.

# Installs those of the named Debian packages that are missing.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian or Ubuntu; assuming that the equivalents of these are installed: $*" >&2
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

install_build_packages() {
  install_packages cmake g++ ninja-build libarchive-dev libboost-dev libboost-filesystem-dev \
    libboost-program-options-dev libeigen3-dev libfmt-dev libgmock-dev libgtest-dev libonnx-dev libprotobuf-dev \
    libspdlog-dev nlohmann-json3-dev protobuf-compiler python3 python3-dev
}

# The Python modules need nanobind, which Debian 12 lacks. A failure is ignored, since all else builds without it.
install_nanobind() {
  [ ! -d build-libraries/python/nanobind ] || return 0
  install_packages python3-pip
  python3 -m pip install --quiet --disable-pip-version-check --target build-libraries/python 'nanobind>=2.5' || return 0
  [ ! -f build/build.ninja ] || cmake -B build
}

# Prints how many compilers to run at once: one a core, as long as each has the 2 GB of memory that it may need.
build_jobs() {
  if [ -n "${CMAKE_BUILD_PARALLEL_LEVEL:-}" ]; then echo "$CMAKE_BUILD_PARALLEL_LEVEL" && return; fi
  local by_memory=$(($(getconf _PHYS_PAGES) * $(getconf PAGE_SIZE) / 2000000000))
  echo $((by_memory < 1 ? 1 : by_memory < $(nproc) ? by_memory : $(nproc)))
}
