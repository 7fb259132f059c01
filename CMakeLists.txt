cmake_minimum_required(VERSION 3.25)
project(jddr VERSION 0.1.0 DESCRIPTION "Offline analyzer of JVM core dumps" LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

option(JDDR_WERROR "Treat warnings as errors" OFF)
option(JDDR_TESTS "Build the tests" ON)
option(JDDR_FUZZ "Build the libFuzzer targets, with Clang" OFF)
# Designated initializers leave members at their defaults on purpose.
add_compile_options(-Wall -Wextra -Wconversion -Wno-missing-field-initializers
                    $<$<BOOL:${JDDR_WERROR}>:-Werror>)

include(GNUInstallDirs)
include(cmake/Dependencies.cmake)
include(cmake/StaticLibraries.cmake)
include(cmake/Layers.cmake)

add_subdirectory(cmd/generator)
add_subdirectory(lib)
add_subdirectory(cmd/jddr)
add_subdirectory(benchmarks)
add_subdirectory(cmd/manual)
if(JDDR_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
include(cmake/Packaging.cmake)
