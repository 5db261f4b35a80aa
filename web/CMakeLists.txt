# The WebAssembly module of the npm package. `make web` builds it with the toolchain file wasm32.cmake.
cmake_minimum_required(VERSION 3.18)
project(qskin_web C)

# A page pays for every byte, so zstd leaves out its decoders for long windows and its larger Huffman tables.
add_compile_definitions(HUF_FORCE_DECOMPRESS_X1 ZSTD_FORCE_DECOMPRESS_SEQUENCES_SHORT ZSTD_NO_INLINE NDEBUG)
add_compile_options(-Os -flto)
add_subdirectory(.. qskin)
add_executable(qskin.wasm layout.c)
target_link_libraries(qskin.wasm qskin::runtime)

# The module exports the functions that the wrapper declares, and the linker drops whatever those do not call.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/exports.ts)
file(STRINGS src/exports.ts functions REGEX "^  [a-z_]+\\(")
string(REGEX MATCHALL "  [a-z_]+\\(" functions "${functions}")
list(TRANSFORM functions REPLACE "  (.*)\\(" "-Wl,--export=\\1")
target_link_options(qskin.wasm PRIVATE -flto -mexec-model=reactor -Wl,--strip-all,--compress-relocations ${functions})

foreach(name zstd zlib)
  FetchContent_GetProperties(qskin_${name} SOURCE_DIR folder)
  configure_file(${folder}/LICENSE ${name}.LICENSE COPYONLY)
endforeach()
