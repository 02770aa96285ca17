memoor_part(review memoor_write)
