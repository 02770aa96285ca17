find_library(boost_process boost_process REQUIRED)
memoor_part(platform memoor_support ${boost_process})

# Turn this on under Linux to test the code that macOS uses. Only this library is compiled again.
include(CMakeDependentOption)
cmake_dependent_option(MEMOOR_PORTABLE "Use portable code in place of Linux's own system calls" OFF LINUX ON)
if(MEMOOR_PORTABLE)
  find_library(uv uv REQUIRED)
  target_link_libraries(memoor_platform PRIVATE ${uv})
  target_compile_definitions(memoor_platform PRIVATE MEMOOR_PORTABLE)
endif()
