memoor_part(search memoor_embedding memoor_record memoor_sqlite ${icui18n} ${pq} ${re2})
# The vector scans are plain loops. This option lets the compiler vectorise them.
set_source_files_properties(index/vector_table.cpp PROPERTIES COMPILE_OPTIONS -ftree-vectorize)
set_source_files_properties(fitted/built_in.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
