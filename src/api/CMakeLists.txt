memoor_part(api memoor_http memoor_read memoor_write)
