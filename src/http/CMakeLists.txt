memoor_part(http memoor_platform ${curl} ${ssl})
