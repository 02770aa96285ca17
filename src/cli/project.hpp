#pragma once

#include <optional>
#include <string>

#include "platform/files.hpp"

namespace memoor::cli {

/// `project:<name>` for the Git checkout that holds the folder, named after its top folder. Linked work trees get the
/// name of the checkout that they belong to. A repository of the whole home folder is no project.
std::optional<std::string> project_scope(const Path& folder);

}  // namespace memoor::cli
