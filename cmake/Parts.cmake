# Compiler settings, and memoor_part(), which turns a folder of src/ into a library with its tests and lint.

set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_BUILD_RPATH ${CMAKE_PREFIX_PATH}/lib)

# A few files are compiled as one, since most of the time goes to templates that they all use. So a name in an anonymous
# namespace must be the only one of its kind in its part.
set(CMAKE_UNITY_BUILD_BATCH_SIZE 10)
set(CMAKE_UNITY_BUILD_RELOCATABLE ON)
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)

add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -pthread)
add_link_options(-pthread)
if(APPLE)
  # Warnings are not errors here, as they depend on the version of Apple's SDK, which the toolchain cannot pin.
  # The presets name some of GCC's warnings. ccache needs precompiled headers that hold no time.
  add_compile_options(-Wno-unknown-warning-option "SHELL:-Xclang -fno-pch-timestamp")
  # The program loads the toolchain's libc++, since the system's has `from_chars` for `double` only from macOS 26.
  add_compile_definitions(_LIBCPP_DISABLE_AVAILABILITY)
  add_link_options(-L${CMAKE_PREFIX_PATH}/lib LINKER:-dead_strip_dylibs LINKER:-headerpad_max_install_names)
else()
  add_compile_options(-Werror)
  add_link_options(LINKER:--as-needed)
endif()
include_directories(${PROJECT_SOURCE_DIR}/src)
include_directories(SYSTEM ${CMAKE_PREFIX_PATH}/include)

enable_testing()
find_package(GTest REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)

# One precompiled header for all source and one for all tests, which are not optimised so that they compile quickly.
set(standard_headers <algorithm> <atomic> <chrono> <condition_variable> <expected> <filesystem> <format> <functional>
    <map> <memory> <mutex> <optional> <ranges> <set> <span> <string> <thread> <unordered_map> <vector>
    <nlohmann/json.hpp>)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.cpp CONTENT "")
add_library(source_headers OBJECT ${PROJECT_BINARY_DIR}/empty.cpp)
target_precompile_headers(source_headers PRIVATE ${standard_headers})
add_library(test_headers OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/empty.cpp)
target_precompile_headers(test_headers PRIVATE ${standard_headers} <gtest/gtest.h> <gmock/gmock.h>)
target_compile_options(test_headers PRIVATE -O0)
target_link_libraries(test_headers PRIVATE GTest::gmock)

# A precompiled header's bytes differ in every checkout, so ccache is given what it is made from to go by.
foreach(target source_headers test_headers)
  get_target_property(headers ${target} PRECOMPILE_HEADERS)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/CMakeFiles/${target}.dir/cmake_pch.hxx.gch.sum
       CONTENT "${CMAKE_PREFIX_PATH} ${headers}")
endforeach()

add_custom_target(lint)

# Lints the sources of a target, in batches if it is compiled so. tools/tidy.sh skips what has passed as it is.
function(memoor_lint target headers)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "^${PROJECT_SOURCE_DIR}/(src|tests|tools)/")
  get_target_property(is_batched ${target} UNITY_BUILD)
  set(size 1)
  if(is_batched)
    set(size ${CMAKE_UNITY_BUILD_BATCH_SIZE})
  endif()
  list(LENGTH sources count)
  math(EXPR last "${count} - 1")
  foreach(first RANGE 0 ${last} ${size})
    list(SUBLIST sources ${first} ${size} batch)
    list(GET batch 0 source)
    get_filename_component(name ${source} NAME)
    set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${target}.${name}.tidy)
    add_custom_command(
      OUTPUT ${stamp}
      COMMAND ${PROJECT_SOURCE_DIR}/tools/tidy.sh ${PROJECT_BINARY_DIR}/CMakeFiles/${headers}.dir/cmake_pch.hxx ${batch}
      COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
      DEPENDS $<TARGET_OBJECTS:${target}> ${PROJECT_SOURCE_DIR}/.clang-tidy
      COMMENT "Linting ${target} from ${name}"
      VERBATIM)
    list(APPEND stamps ${stamp})
  endforeach()
  add_custom_target(${target}_lint DEPENDS ${stamps})
  add_dependencies(lint ${target}_lint)
endfunction()

# Fails the build if one of a part's files includes a header of a part that it does not link, directly or not.
function(memoor_check_includes name files)
  file(RELATIVE_PATH allowed ${PROJECT_SOURCE_DIR}/src ${CMAKE_CURRENT_SOURCE_DIR})
  list(FILTER ARGN INCLUDE REGEX "^memoor_")
  foreach(part ${ARGN})
    if(NOT TARGET ${part})
      message(FATAL_ERROR "${name} links ${part}, which must then come before it in the top CMakeLists.txt.")
    endif()
    get_target_property(theirs ${part} MEMOOR_FOLDERS)
    list(APPEND allowed ${theirs})
  endforeach()
  list(REMOVE_DUPLICATES allowed)
  set_target_properties(memoor_${name} PROPERTIES MEMOOR_FOLDERS "${allowed}")
  set(script ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake)
  add_custom_command(
    OUTPUT includes.checked
    COMMAND ${CMAKE_COMMAND} "-DFILES=${files}" "-DALLOWED=${allowed}" -DSOURCE=${PROJECT_SOURCE_DIR}/src -P ${script}
    COMMAND ${CMAKE_COMMAND} -E touch includes.checked
    DEPENDS ${files} ${script}
    COMMENT "Checking the includes of ${name}"
    VERBATIM)
  target_sources(memoor_${name} PRIVATE includes.checked)
endfunction()

# Makes the library `memoor_NAME` from the calling folder, and `NAME_tests` from tests/NAME if there are any.
function(memoor_part name)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS *.[ch]pp)
  # A subfolder with a CMakeLists.txt is a part of its own.
  file(GLOB subparts */CMakeLists.txt)
  foreach(subpart ${subparts})
    get_filename_component(folder ${subpart} DIRECTORY)
    file(GLOB_RECURSE theirs ${folder}/*)
    list(REMOVE_ITEM files ${theirs})
  endforeach()
  set(sources ${files})
  list(FILTER sources EXCLUDE REGEX "(\\.hpp|/main\\.cpp)$")
  add_library(memoor_${name} STATIC ${sources})
  target_link_libraries(memoor_${name} PUBLIC ${ARGN})
  target_precompile_headers(memoor_${name} REUSE_FROM source_headers)
  set_target_properties(memoor_${name} PROPERTIES UNITY_BUILD ON)
  memoor_lint(memoor_${name} source_headers)
  memoor_check_includes(${name} "${files}" ${ARGN})

  file(GLOB tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/${name}/*.cpp)
  if(tests)
    add_executable(${name}_tests ${tests})
    set_target_properties(${name}_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    target_compile_options(${name}_tests PRIVATE -O0)
    target_compile_definitions(${name}_tests PRIVATE MEMOOR_KEYLESS_MESSAGES)
    target_include_directories(${name}_tests PRIVATE ${PROJECT_SOURCE_DIR}/tests)
    target_link_libraries(${name}_tests PRIVATE memoor_${name} memoor_platform GTest::gmock GTest::gtest_main ${RAPIDCHECK})
    target_precompile_headers(${name}_tests REUSE_FROM test_headers)
    add_test(NAME ${name} COMMAND ${name}_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
    memoor_lint(${name}_tests test_headers)
  endif()
endfunction()
