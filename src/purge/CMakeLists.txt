memoor_part(purge memoor_history memoor_write)
