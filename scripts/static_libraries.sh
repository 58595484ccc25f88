# Sourced by scripts/package. Builds the libraries that Debian does not ship in a suitable static form, from Debian's
# source packages, and installs them in $prefix. Each is built once.

sources=$PWD/build-libraries/sources

# Runs apt-get on a private list of this Debian release's source packages, so that the system's lists do not change.
apt_get_sources() {
  apt-get -qq -o Dir::Etc::SourceList="$sources/sources.list" -o Dir::Etc::SourceParts=- \
    -o Dir::State::Lists="$sources/lists" -o Dir::Cache="$sources/cache" -o APT::Sandbox::User=root "$@"
}

# unpack_source NAME [SOURCE_PACKAGE] downloads and unpacks the source package, by default NAME, into $sources/NAME.
unpack_source() {
  [ ! -d "$sources/$1" ] || return 0
  if [ ! -d "$sources/cache" ]; then
    mkdir -p "$sources/lists/partial"
    apt-get indextargets --format 'deb-src $(REPO_URI) $(RELEASE) main' 'Origin: Debian' | sort -u >"$sources/sources.list"
    [ -s "$sources/sources.list" ] || { echo "apt knows no archive of Debian's: run apt-get update" >&2; return 1; }
    apt_get_sources update --error-on=any
    mkdir -p "$sources/cache"
  fi
  local download
  download=$(mktemp -d -p "$sources")
  (
    cd "$download"
    source /etc/os-release
    # A mirror may lack the source of a security update.
    apt_get_sources source --only-source "${2:-$1}" || {
      echo "Taking ${2:-$1} as $VERSION_CODENAME has it, without its latest update" >&2
      apt_get_sources source --only-source "${2:-$1}/$VERSION_CODENAME"
    }
  )
  mv "$download"/*/ "$sources/$1"
  rm -r "$download"
}

# build_library NAME TARGET FOLDER [CMAKE_ARGUMENT...]
build_library() {
  local build=$prefix/builds/$1
  [ -f "$build/build.ninja" ] ||
    cmake -S "$3" -B "$build" -G Ninja --log-level=WARNING -Wno-dev --no-warn-unused-cli "${toolchain[@]}" \
      -DCMAKE_BUILD_TYPE=Release -DCMAKE_{C,CXX}_FLAGS_RELEASE="-O2 -DNDEBUG -w" -DCMAKE_POSITION_INDEPENDENT_CODE=ON \
      -DBUILD_SHARED_LIBS=OFF -DCMAKE_{INSTALL_PREFIX,PREFIX_PATH}="$prefix" -DCMAKE_INSTALL_LIBDIR=lib \
      -DCMAKE_INSTALL_MESSAGE=NEVER "${@:4}"
  cmake --build "$build" --parallel "$(build_jobs)" --target "$2"
}

build_common_libraries() {
  local name
  for name in fmtlib spdlog libarchive; do unpack_source "$name"; done
  build_library fmt install "$sources/fmtlib" -DFMT_{DOC,TEST}=OFF
  build_library spdlog install "$sources/spdlog" -DSPDLOG_FMT_EXTERNAL=ON -DSPDLOG_BUILD_{EXAMPLE,TESTS}=OFF
  # Debian's static libarchive would bring in Nettle, libxml2 and ICU. The files are copied by hand, because
  # libarchive's install target would also build a shared library.
  build_library libarchive archive_static "$sources/libarchive" \
    -DENABLE_{ACL,CAT,CNG,CPIO,EXPAT,LIBB2,LIBXML2,LZ4,OPENSSL,PCREPOSIX,TAR,TEST,WERROR,XATTR}=OFF
  cp -p "$prefix"/builds/libarchive/libarchive/libarchive*.a "$prefix/lib/libarchive.a"
  cp -p "$sources"/libarchive/libarchive/archive{,_entry}.h "$prefix/include"
}

build_linux_libraries() {
  toolchain=()
  mkdir -p "$prefix/lib"
  ln -sf /usr/lib/"$(g++ -print-multiarch)"/lib{bz2,lzma,protobuf-lite,z,zstd}.a "$prefix/lib"
  build_common_libraries
}

build_windows_libraries() {
  install_packages g++-mingw-w64-x86-64-posix libz-mingw-w64-dev
  # ZLIB_WINAPI_* answer a check of libarchive's that would otherwise have to run a Windows program.
  toolchain=(--toolchain "$PWD/cmake/mingw.cmake" -DZLIB_USE_STATIC_LIBS=ON -DZLIB_WINAPI_EXITCODE{,__TRYRUN_OUTPUT}=1)
  # These headers are portable, but /usr/include also holds Linux's own, which MinGW must not see.
  mkdir -p "$prefix"/{include,share/cmake}
  ln -sf /usr/include/{boost,eigen3,google,nlohmann,onnx} "$prefix/include"
  cp -r /usr/share/eigen3 "$prefix/share"
  cp -r /usr/share/cmake/nlohmann_json "$prefix/share/cmake"

  local name
  for name in bzip2 libzstd protobuf xz-utils; do unpack_source "$name"; done
  unpack_source boost "boost$(dpkg-query -W -f '${Version}' libboost-dev | cut -d . -f 1,2)"
  build_library xz install "$sources/xz-utils" -DBUILD_TESTING=OFF
  build_library zstd install "$sources/libzstd/build/cmake" -DZSTD_{BUILD_PROGRAMS,BUILD_SHARED,LEGACY_SUPPORT}=OFF
  build_library others install cmake/windows_libraries -DBOOST_SOURCE="$sources/boost" -DBZIP2_SOURCE="$sources/bzip2" \
    -DPROTOBUF_SOURCE="$sources/protobuf"
  build_common_libraries
}
