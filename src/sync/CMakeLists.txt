memoor_part(sync memoor_history memoor_review)
