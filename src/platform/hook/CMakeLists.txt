# Loading the main program's libraries takes longer than a hook may, so this part links none of them.
memoor_part(hook_launcher)

add_executable(memoor-hook ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
target_link_libraries(memoor-hook PRIVATE memoor_hook_launcher)
if(LINUX)
  target_link_options(memoor-hook PRIVATE -static-libstdc++ -static-libgcc)
endif()
memoor_lint(memoor-hook source_headers)
