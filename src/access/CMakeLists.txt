memoor_part(access memoor_record memoor_sqlite ${re2})
