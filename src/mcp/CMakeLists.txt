memoor_part(mcp memoor_api memoor_context)
