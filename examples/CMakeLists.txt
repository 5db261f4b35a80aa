cmake_minimum_required(VERSION 3.16)
project(qskin_examples C)

find_package(qskin 1.1 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(epoxy REQUIRED IMPORTED_TARGET epoxy)

add_executable(skin skin.c)
target_link_libraries(skin qskin::qskin)

add_executable(runtime runtime.c)
target_link_libraries(runtime qskin::runtime)

add_executable(shader shader.c)
target_link_libraries(shader qskin::gl PkgConfig::epoxy)

add_executable(render render.c)
target_link_libraries(render qskin::gl)

add_executable(build build.c)
target_link_libraries(build qskin::qskin m)

add_executable(game game.c)
target_link_libraries(game qskin::gl m)

add_executable(spinner spinner.c)
target_link_libraries(spinner qskin::qskin m)

pkg_check_modules(headless REQUIRED IMPORTED_TARGET egl glesv2 libpng)

add_executable(spine spine.c)
target_link_libraries(spine qskin::spine PkgConfig::headless)

add_executable(crowd crowd.c)
target_link_libraries(crowd qskin::runtime PkgConfig::headless m)
