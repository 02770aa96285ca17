memoor_part(tidy memoor_read memoor_review)
