memoor_part(history memoor_memory)
