memoor_part(sessions memoor_context memoor_history ${re2})
