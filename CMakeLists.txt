cmake_minimum_required(VERSION 3.28)
# The toolchain brings its own libc++, so the C++23 library does not depend on this version.
set(CMAKE_OSX_DEPLOYMENT_TARGET 14.0 CACHE STRING "The oldest macOS that the program runs on")
project(memoor VERSION 0.1.0 LANGUAGES CXX)

include(cmake/Parts.cmake)

# Each library is found as a variable of its own name: ${git2}, ${sqlite3} and so on.
foreach(library crypto curl git2 icui18n icuuc pq re2 sentencepiece sqlite3 ssl yaml-cpp z zip zstd)
  find_library(${library} ${library} REQUIRED)
endforeach()

# The parts, lowest first. A part may link only parts that come before it, and may include only what it links.
foreach(part support platform platform/hook sqlite http text record git embedding search access vault
             memory memory/read memory/write memory/review memory/context memory/project
             history home inbox sync purge tidy transfer sessions doctor backup
             api importers rest mcp gateway hooks web server restore cli)
  add_subdirectory(src/${part})
endforeach()

# No app shows the commands' own errors, so they need no keys. See src/support/message.hpp.
foreach(part backup restore cli)
  target_compile_definitions(memoor_${part} PRIVATE MEMOOR_KEYLESS_MESSAGES)
endforeach()

# `./dev fit` measures the signals of its examples with this.
add_executable(fit_probe EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/tools/fit/probe.cpp)
target_link_libraries(fit_probe PRIVATE memoor_search)
target_precompile_headers(fit_probe REUSE_FROM source_headers)
memoor_lint(fit_probe source_headers)

# `./dev bench --avx2-only` has every system load this.
if(LINUX AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  add_library(avx2_only SHARED ${PROJECT_SOURCE_DIR}/tools/bench/avx2_only.cpp)
  set_target_properties(avx2_only PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_compile_options(avx2_only PRIVATE -fno-sanitize=all)
  target_link_options(avx2_only PRIVATE -fno-sanitize=all)
  memoor_lint(avx2_only source_headers)
endif()

# The end-to-end tests preload this on Linux. It has no sanitizer, as Git programs inherit it.
if(LINUX)
  add_library(faults SHARED ${PROJECT_SOURCE_DIR}/tests/faults/faults.cpp)
  set_target_properties(faults PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  target_compile_options(faults PRIVATE -fno-sanitize=all)
  target_link_options(faults PRIVATE -fno-sanitize=all)
  target_link_libraries(faults PRIVATE ${CMAKE_DL_LIBS})
  memoor_lint(faults source_headers)
endif()
