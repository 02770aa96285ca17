#pragma once

#include "git/work_tree.hpp"

namespace memoor::vault {

/// A page with both a write and a save by hand that were made from `before` at the same time, as if the save had come
/// after. Nothing unless they changed different records, and each record reads back as the one that changed it left it.
Bytes join_with_save(const std::string& path, const Bytes& before, const Bytes& written, const Bytes& saved);

}  // namespace memoor::vault
