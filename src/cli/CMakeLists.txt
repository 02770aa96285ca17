memoor_part(cli memoor_hook_launcher memoor_restore ${icuuc})

set(plugin ${PROJECT_SOURCE_DIR}/plugin/opencode.ts)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${plugin})
file(READ ${plugin} opencode_plugin)
configure_file(connect/opencode_plugin.cpp.in opencode_plugin.cpp @ONLY)
target_sources(memoor_cli PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/opencode_plugin.cpp)

add_executable(memoor ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
target_link_libraries(memoor PRIVATE memoor_cli)
add_dependencies(memoor memoor-hook)
memoor_lint(memoor source_headers)
