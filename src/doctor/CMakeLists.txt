memoor_part(doctor memoor_write)
