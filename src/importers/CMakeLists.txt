memoor_part(importers memoor_api memoor_transfer ${re2} ${zip})
