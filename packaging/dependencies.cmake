# qskin_depend links the runtime with a library: the first of the game's own TARGETS that exists, or else the system's
# copy, or else the few SOURCES that qskin needs from a release on GitHub. The first of those is the HEADER.
include(FetchContent)

function(qskin_depend name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADER;REPOSITORY;TAG" "LIBRARIES;TARGETS;SOURCES")
  foreach(target IN LISTS arg_TARGETS)
    if(TARGET ${target})
      target_link_libraries(qskin-runtime PRIVATE ${target})
      return()
    endif()
  endforeach()

  if(NOT QSKIN_FETCH)
    find_path(QSKIN_${name}_INCLUDE ${arg_HEADER})
    find_library(QSKIN_${name}_LIBRARY NAMES ${arg_LIBRARIES})
    if(QSKIN_${name}_INCLUDE AND QSKIN_${name}_LIBRARY)
      target_include_directories(qskin-runtime SYSTEM PRIVATE ${QSKIN_${name}_INCLUDE})
      target_link_libraries(qskin-runtime PRIVATE ${QSKIN_${name}_LIBRARY})
      return()
    endif()
  endif()

  # Naming a folder that does not exist keeps the library's own project, with its programs and options, out of the game.
  FetchContent_Declare(qskin_${name} GIT_REPOSITORY https://github.com/${arg_REPOSITORY}.git GIT_TAG ${arg_TAG}
    GIT_SHALLOW ON SOURCE_SUBDIR no-project)
  FetchContent_MakeAvailable(qskin_${name})
  FetchContent_GetProperties(qskin_${name} SOURCE_DIR folder)
  list(TRANSFORM arg_SOURCES PREPEND ${folder}/)
  list(POP_FRONT arg_SOURCES header)
  file(GLOB sources ${arg_SOURCES})
  add_library(qskin-${name} STATIC ${sources})
  # No assembler is needed, nothing is exported from a shared runtime, and cJSON reads numbers in any locale.
  target_compile_definitions(qskin-${name} PUBLIC CJSON_HIDE_SYMBOLS ZSTDLIB_VISIBLE= ZSTDERRORLIB_VISIBILITY=
    PRIVATE ZSTD_DISABLE_ASM ZSTD_TRACE=0 ENABLE_LOCALES)

  # The header is reached by the name that it has when it is installed.
  file(CONFIGURE OUTPUT include/${arg_HEADER} CONTENT "#include \"${header}\"\n")
  target_include_directories(qskin-runtime SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/include)
  target_link_libraries(qskin-runtime PRIVATE qskin-${name})
endfunction()
