memoor_part(backup memoor_write)
