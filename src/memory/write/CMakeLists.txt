memoor_part(write memoor_memory)
