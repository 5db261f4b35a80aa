# A CMake toolchain for WebAssembly with SIMD, from clang, lld and wasi-libc. Debian's clang finds wasi-libc by itself;
# elsewhere, set CMAKE_SYSROOT.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR wasm32)
set(CMAKE_C_COMPILER clang CACHE FILEPATH "")
set(CMAKE_C_COMPILER_TARGET wasm32-wasi)
set(CMAKE_C_FLAGS_INIT "-msimd128 -mnontrapping-fptoint -msign-ext")
# The stack lies below the data, so that overflowing it traps. The linker's own size of 64 kB is too small.
set(CMAKE_EXE_LINKER_FLAGS_INIT "-Wl,--stack-first,-z,stack-size=1048576")
set(QSKIN_FETCH ON CACHE BOOL "")
