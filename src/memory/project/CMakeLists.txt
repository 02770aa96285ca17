memoor_part(project memoor_memory ${re2})
