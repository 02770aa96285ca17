memoor_part(read memoor_memory)
# The tests write the records that they read.
if(TARGET read_tests)
  target_link_libraries(read_tests PRIVATE memoor_write)
endif()
