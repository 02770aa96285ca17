memoor_part(tidy memoor_context memoor_review)
