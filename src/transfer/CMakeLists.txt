memoor_part(transfer memoor_context)
