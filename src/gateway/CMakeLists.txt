memoor_part(gateway memoor_api memoor_context ${re2})
