memoor_part(text memoor_support)
