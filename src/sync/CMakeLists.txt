memoor_part(sync memoor_review)
