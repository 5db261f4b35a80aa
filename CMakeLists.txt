# The runtime, for add_subdirectory and FetchContent: see docs/building.md. The tools and the rest are built by make.
cmake_minimum_required(VERSION 3.18...3.31)
file(STRINGS lib/include/qskin/base.h version REGEX "define QS_VERSION")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(qskin VERSION ${version} LANGUAGES C)

option(QSKIN_SPINE "Add Spine's JSON and atlas readers, which need cJSON, and the target qskin::spine" OFF)
option(QSKIN_SHARED "Build a shared library" ${BUILD_SHARED_LIBS})
option(QSKIN_FETCH "Fetch zstd, zlib and cJSON even where the system has them" OFF)
if(NOT CMAKE_C_COMPILER_ID MATCHES "GNU|Clang|IntelLLVM")
  message(FATAL_ERROR "qskin needs vector extensions, which GCC and clang have. In Visual Studio, use -T ClangCL.")
endif()

# These hold for this folder's targets only.
get_property(CMAKE_POSITION_INDEPENDENT_CODE GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_UNITY_BUILD OFF)

set(folders lib/runtime/*.c)
if(QSKIN_SPINE)
  list(APPEND folders lib/import/text/*.c lib/import/json/*.c lib/import/spine/*.c)
endif()
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folders})
if(QSKIN_SHARED)
  add_library(qskin-runtime SHARED ${sources})
  target_compile_definitions(qskin-runtime PRIVATE QS_BUILDING_DLL)
else()
  add_library(qskin-runtime STATIC ${sources})
endif()
add_library(qskin::runtime ALIAS qskin-runtime)
set_target_properties(qskin-runtime PROPERTIES C_STANDARD 11 C_EXTENSIONS OFF
  VERSION ${version} SOVERSION ${PROJECT_VERSION_MAJOR})
target_include_directories(qskin-runtime PUBLIC lib/include PRIVATE lib)
target_compile_definitions(qskin-runtime PRIVATE QS_ISO_C _CRT_SECURE_NO_WARNINGS)
target_link_libraries(qskin-runtime PRIVATE $<$<BOOL:${UNIX}>:m>)

# Whatever the game's own flags are, the spinner must give the same bits everywhere, and the loaders must see NaNs.
set(flags -ffp-contract=off -fno-fast-math -fno-math-errno -ffunction-sections -fdata-sections)
if(MSVC)
  list(TRANSFORM flags PREPEND /clang:)
elseif(MINGW AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  # GCC cannot align Windows's stack for AVX, yet uses instructions that need it. This takes binutils 2.38 or later.
  list(APPEND flags -Wa,-muse-unaligned-vector-move)
  target_link_options(qskin-runtime PRIVATE -static-libgcc) # so that the DLL needs no other
endif()
target_compile_options(qskin-runtime PRIVATE ${flags})

include(packaging/dependencies.cmake)
qskin_depend(zstd HEADER zstd.h LIBRARIES zstd zstd_static TARGETS libzstd_static libzstd_shared zstd::libzstd
  REPOSITORY facebook/zstd TAG v1.5.6 SOURCES lib/zstd.h lib/common/*.c lib/decompress/*.c)
qskin_depend(zlib HEADER zlib.h LIBRARIES z zlib zlibstatic TARGETS ZLIB::ZLIB
  REPOSITORY madler/zlib TAG v1.3.1 SOURCES zlib.h crc32.c)
if(QSKIN_SPINE)
  qskin_depend(cjson HEADER cjson/cJSON.h LIBRARIES cjson
    REPOSITORY DaveGamble/cJSON TAG v1.7.19 SOURCES cJSON.h cJSON.c)
  add_library(qskin::spine ALIAS qskin-runtime)
endif()
