# Sourced by the other scripts. NVRTC is NVIDIA's compiler as a library. Building the GPU kernels needs nothing else.

# The last of CUDA 12, whose machine code runs on driver 525 and later. That of CUDA 13 needs driver 580.
newest_nvrtc=12.9

# fetch_nvrtc VERSION downloads NVIDIA's package from PyPI, unless the checkout has it, and prints the library's path.
fetch_nvrtc() {
  local folder=$PWD/build-libraries/nvrtc-$1
  local library=$folder/nvidia/cuda_nvrtc/lib/libnvrtc.so.12
  if [ ! -f "$library" ]; then
    echo "Fetching NVRTC $1 from PyPI" >&2
    install_packages python3-pip >&2
    python3 -m pip install --quiet --disable-pip-version-check --only-binary :all: --upgrade --target "$folder" \
      "nvidia-cuda-nvrtc-cu12==$1.*" >&2 || return
  fi
  echo "$library"
}

# cached NAME prints that variable's value in the build folder's CMake cache.
cached() {
  sed -n "s/^$1:[A-Z]*=//p" build/CMakeCache.txt
}

# If NVIDIA's driver is installed, and the build has no NVRTC or one too new for it, fetches one and tells CMake.
match_nvrtc_to_driver() {
  [ "$(cached TOKIN_CUDA)" != OFF ] || return 0
  [[ $(nvidia-smi 2>/dev/null) =~ CUDA[A-Z\ ]*Version:\ *([0-9]+)\.([0-9]+) ]] || return 0
  local major=${BASH_REMATCH[1]} minor=${BASH_REMATCH[2]} library
  if ((major < 12)); then
    echo "NVIDIA's driver is for CUDA $major.$minor. To use the GPU, update it to 525 or later." >&2
    return
  fi
  library=$(realpath -eq "$(cached TOKIN_NVRTC)" || true)
  if [[ $library =~ libnvrtc\.so\.([0-9]+) ]] && ((BASH_REMATCH[1] <= major)); then return; fi

  # A driver refuses PTX from a later CUDA than its own. Some drivers report CUDA 12.7, which has no NVRTC.
  local version=$newest_nvrtc
  if ((major == 12 && minor < 9)); then version=12.$((minor == 7 ? 6 : minor)); fi
  if library=$(fetch_nvrtc "$version"); then
    cmake -B build -DTOKIN_NVRTC="$library"
  else
    echo "NVRTC $version could not be fetched, so this build will not use the GPU." >&2
  fi
}
