memoor_part(vault memoor_record ${git2} ${z})
