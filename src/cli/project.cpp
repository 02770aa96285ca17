#include "cli/project.hpp"

#include <algorithm>

#include "git/repository.hpp"
#include "record/record.hpp"

namespace memoor::cli {

std::optional<std::string> project_scope(const Path& folder) {
  const auto repository = git::find_repository(folder);
  if (!repository) return std::nullopt;
  // `site/.git` and `site/.bare` are named by their parent; a bare `site.git` or a submodule by itself.
  const Path top = repository->filename().string().starts_with('.') ? repository->parent_path() : *repository;
  std::error_code ignored;
  if (std::filesystem::equivalent(top, get_env("HOME").value_or(""), ignored)) return std::nullopt;
  std::string name = top.extension() == ".git" ? top.stem() : top.filename();
  std::ranges::replace(name, ',', '-');
  const auto scope = parse_scope(std::string(kProjectPrefix) + name);
  return scope ? std::optional(*scope) : std::nullopt;
}

}  // namespace memoor::cli
