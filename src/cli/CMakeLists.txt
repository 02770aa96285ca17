memoor_part(cli memoor_api memoor_embedding memoor_gateway memoor_http memoor_importers memoor_mcp memoor_web ${icuuc})

add_executable(memoor ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
target_link_libraries(memoor PRIVATE memoor_cli)
memoor_tidy(memoor source_headers)
