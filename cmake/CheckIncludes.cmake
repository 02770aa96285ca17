# Run by the build for each part. FILES are its files, and ALLOWED the folders of SOURCE that they may include, its own first.

cmake_minimum_required(VERSION 3.28)

# Headers with a `.h` that belong to the compiler, or to a library which runs on every system. All others are
# taken for the system's own.
set(library_headers "^(curl|git2|openssl|re2|toml\\+\\+|unicode|yaml-cpp)/"
                    "^(arm_neon|git2|immintrin|libpq-fe|sentencepiece_processor|sqlite3|zip|zlib|zstd)\\.h$")
list(JOIN library_headers "|" library_headers)
# Boost.Process counts as the system's, so that there is one way to start a process.
set(system_headers "\\.h$|^csignal$|^boost/process")

list(GET ALLOWED 0 own)
foreach(file ${FILES})
  file(READ ${file} text)
  # A match ends with the header's name, as a `;` or `[` in a comment after it would break CMake's list.
  string(REGEX MATCHALL "\n[ \t]*#[ \t]*(include|import)[^\n\"<]*(<[^>\n]*>|\"[^\"\n]*\")?" lines "\n${text}")
  foreach(line IN LISTS lines)
    if(NOT line MATCHES "include[ \t]*([<\"])(.+).$")
      string(STRIP "${line}" line)
      message(SEND_ERROR "${file} has `${line}`. Write a plain #include, so that it can be checked.")
      continue()
    endif()
    set(bracket ${CMAKE_MATCH_1})
    set(header ${CMAKE_MATCH_2})
    if(header MATCHES "\\.\\./")
      message(SEND_ERROR "${file} includes ${header}. Give the path from src/, without `..`.")
    elseif(bracket STREQUAL "<" AND (NOT EXISTS ${SOURCE}/${header} OR IS_DIRECTORY ${SOURCE}/${header}))
      if(header MATCHES "${system_headers}" AND NOT header MATCHES "${library_headers}"
         AND NOT (own MATCHES "^platform(/|$)" AND file MATCHES "\\.cpp$"))
        message(SEND_ERROR "${file} includes the system header <${header}>. Only the .cpp files of src/platform may.")
      endif()
    elseif(NOT header MATCHES "\\.hpp$")
      message(SEND_ERROR "${file} includes \"${header}\". Memoor's own headers end in .hpp, and others go in <>.")
    else()
      get_filename_component(part ${header} DIRECTORY)
      while(part AND NOT EXISTS ${SOURCE}/${part}/CMakeLists.txt)
        get_filename_component(part ${part} DIRECTORY)
      endwhile()
      if(NOT part IN_LIST ALLOWED)
        message(SEND_ERROR "${file} includes \"${header}\", but ${own} does not link that part. See ARCHITECTURE.md.")
      endif()
    endif()
  endforeach()
endforeach()
