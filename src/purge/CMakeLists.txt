memoor_part(purge memoor_write)
