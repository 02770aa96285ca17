memoor_part(git memoor_platform ${git2} ${z})
