memoor_part(sqlite memoor_platform ${sqlite3})
