memoor_part(vault memoor_git memoor_record memoor_sqlite)
