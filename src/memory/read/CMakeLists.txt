memoor_part(read memoor_memory)
