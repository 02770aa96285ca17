memoor_part(record memoor_text ${yaml-cpp})
