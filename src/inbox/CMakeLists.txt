memoor_part(inbox memoor_write)
