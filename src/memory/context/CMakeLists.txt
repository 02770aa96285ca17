memoor_part(context memoor_read memoor_write ${re2})
