# Run by the build for each part. FILES are its files, and ALLOWED the folders of SOURCE that they may include, its own first.

cmake_minimum_required(VERSION 3.28)

# Headers with a `.h` that belong to a library which runs on every system. All others are taken for the system's own.
set(library_headers "^(curl/|git2|libpq|onnxruntime|openssl/|re2/|sentencepiece|sqlite3|toml\\+\\+/|unicode/|yaml-cpp/|zip|zlib)")

list(GET ALLOWED 0 own)
foreach(file ${FILES})
  file(STRINGS ${file} lines REGEX "^ *# *include")
  foreach(line ${lines})
    string(REGEX MATCH "([<\"])(.*)[>\"]" _ "${line}")
    set(header ${CMAKE_MATCH_2})
    if(CMAKE_MATCH_1 STREQUAL "<")
      if(header MATCHES "\\.h$|^csignal$" AND NOT header MATCHES "${library_headers}"
         AND NOT (own STREQUAL "platform" AND file MATCHES "\\.cpp$"))
        message(SEND_ERROR "${file} includes the system header <${header}>. Only the .cpp files of src/platform may.")
      endif()
      continue()
    endif()
    get_filename_component(part ${header} DIRECTORY)
    while(part AND NOT EXISTS ${SOURCE}/${part}/CMakeLists.txt)
      get_filename_component(part ${part} DIRECTORY)
    endwhile()
    if(NOT part IN_LIST ALLOWED)
      message(SEND_ERROR "${file} includes \"${header}\", but ${own} does not link that part. See ARCHITECTURE.md.")
    endif()
  endforeach()
endforeach()
