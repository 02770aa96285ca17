memoor_part(home memoor_memory)
