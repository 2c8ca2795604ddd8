# shellcheck shell=bash disable=SC2154 # the lists of packages are in dev
# `./dev arm` and `./dev compile-for`, which dev reads.

# Unpacks Debian's arm64 packages in a folder. To install them would remove many of the host's.
unpack_arm_root() {
  local root=$1 state=$1-apt package link
  mkdir -p "$state"/{lists,archives}/partial
  touch "$state/status"
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::Cache=$state"
    -o "Dir::State::Lists=$state/lists" -o "Dir::State::Status=$state/status")
  "${apt[@]}" update
  "${apt[@]}" install -y --download-only --no-install-recommends "${library_packages[@]}"
  for package in "$state"/archives/*.deb; do dpkg-deb -x "$package" "$root"; done
  find "$root" -lname '/*' | while read -r link; do ln -sfn "$root$(readlink "$link")" "$link"; done
  rm -r "$state"
}

on_arm() {
  install "${build_packages[@]}" g++-aarch64-linux-gnu qemu-user
  local root=$PWD/build/arm/root libraries=/usr/lib/aarch64-linux-gnu
  [[ -e $root ]] || unpack_arm_root "$root"
  configure build/arm/rasterproc --toolchain "$PWD/packaging/cross/arm.cmake" -DRASTERPROC_GDAL_DRIVER=OFF
  cmake --build build/arm/rasterproc --parallel "$(nproc)" --target rasterproc_tests
  export QEMU_SET_ENV=LD_LIBRARY_PATH=$libraries/blas:$libraries/lapack QEMU_CPU=cortex-a72
  run_tests build/arm/rasterproc --label-regex unit
  # The ld that PoCL calls is this machine's cross-linker.
  COMPILER_PATH=/usr/aarch64-linux-gnu/bin
  LIBRARY_PATH=/usr/aarch64-linux-gnu/lib:$(dirname "$(aarch64-linux-gnu-gcc -print-libgcc-file-name)")
  export COMPILER_PATH LIBRARY_PATH
  # PoCL looks for its data beside the path that it was loaded by, with a call that qemu does not redirect.
  OCL_ICD_VENDORS=$root$libraries/libpocl.so.2 qemu-aarch64 -L "$root" build/arm/rasterproc/rasterproc --self-test
}

# Compiles the engine and the program with Zig's clang, libc++ and headers of that system, and this
# machine's headers of the libraries. Nothing is linked.
compile_for() {
  install "${build_packages[@]}" python3-venv
  local system=$1 zig=$PWD/build/zig folder=$PWD/build/compiled/$1 target own flags=()
  case $system in
    windows)
      target=x86_64-windows-gnu own=(windows)
      flags=(-D_LIBCPP_ABI_USE_WRAP_ITER_IN_STD_{ARRAY,STRING_VIEW})  # as in MSVC, these iterators are not pointers
      ;;
    macos) target=aarch64-macos own=(posix macos) flags=(-Dstat64=stat) ;;  # Linux's headers of GDAL name stat64
  esac
  [[ -e $zig ]] || python -m venv "$zig"
  "$zig/bin/pip" install -q ziglang==0.17.1
  rm -rf "$folder"
  mkdir -p "$folder/include"
  ln -s /usr/include/{CL,fmt,isa-l,libdeflate.h,nlohmann,oneapi,sqlite3.h,zstd.h} \
    "/usr/include/$(g++ -dumpmachine)"/tiff*.h "$folder/include"
  cp -rs /usr/include/{,"$(g++ -dumpmachine)"/}openssl "$folder/include"
  ln -s /usr/include/CL "$folder/include/OpenCL"
  find engine apps/rasterproc -name '*.cpp' -not -path 'engine/os/*/*' -not -name python.cpp | sort |
    sed 's/.*/#include "&"/' | split -l 128 --additional-suffix=.cpp - "$folder/unity_"
  find "${own[@]/#/engine/os/}" -name '*.cpp' -printf '#include "%p"\n' >"$folder/system.cpp"
  printf '%s\n' "$folder"/*.cpp | xargs -d '\n' -P "$(nproc)" -I{} "$zig/bin/python" -m ziglang c++ -target "$target" \
    "${flags[@]}" -std=c++20 -O0 -g0 -fno-sanitize=all -Wall -Wextra -Werror -Wno-unused-command-line-argument \
    -DRASTERPROC_VERSION='""' -DNOMINMAX -I. -Iengine -Iengine/include \
    -isystem "$folder/include" -isystem /usr/include/gdal -c {} -o {}.o
}

# Runs the given clang-tidy command on the sources that only Windows compiles.
tidy_windows() {
  install g++-mingw-w64-x86-64-posix
  local folder=build/compiled/tidy standard=(/usr/lib/gcc/x86_64-w64-mingw32/*-posix/include/c++)
  mkdir -p "$folder/include"
  ln -sfn /usr/include/{fmt,gtest} "$folder/include"
  printf '#include "%s"  // NOLINT\n' {engine/os,tests}/windows/*.cpp packaging/bundle/windows.cpp >"$folder/windows.cpp"
  # Windows' BOOL is an int.
  "$@" --checks=-readability-implicit-bool-conversion "$folder/windows.cpp" -- --target=x86_64-w64-mingw32 -std=c++20 -DNOMINMAX -D_WIN32_WINNT=0x0A00 -I. -Iengine \
    -Iengine/include -Itests -isystem "${standard[0]}" -isystem "${standard[0]}/x86_64-w64-mingw32" \
    -isystem "$folder/include" -isystem /usr/include/gdal
}
