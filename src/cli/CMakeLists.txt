memoor_part(cli memoor_server ${icuuc})

add_executable(memoor ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
target_link_libraries(memoor PRIVATE memoor_cli)
memoor_lint(memoor source_headers)
