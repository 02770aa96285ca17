memoor_part(platform memoor_support)
