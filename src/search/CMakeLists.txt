memoor_part(search memoor_embedding memoor_record memoor_sqlite ${icui18n} ${pq} ${re2})
# The scan is a plain loop, which this lets the compiler vectorise.
set_source_files_properties(vectors.cpp PROPERTIES COMPILE_OPTIONS -ftree-vectorize)
