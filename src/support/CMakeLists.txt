memoor_part(support ${crypto} ${icui18n} ${icuuc} ${re2} ${z} ${zstd})
configure_file(version.cpp.in version.cpp)
target_sources(memoor_support PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
