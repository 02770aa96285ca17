memoor_part(hooks memoor_api memoor_sessions)
