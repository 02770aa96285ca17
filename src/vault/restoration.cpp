#include "vault/restoration.hpp"

namespace memoor::vault {

std::vector<PlainCommit> restoring_commits(std::vector<RestoredVersion> versions) {
  std::vector<PlainCommit> commits;
  std::string last_path;
  for (auto& [page, origin] : versions) {
    PlainCommit& commit = commits.emplace_back(PlainCommit{.message = message_of_restoration(origin)});
    if (!last_path.empty() && last_path != page.path) commit.files.push_back({last_path});
    last_path = page.path;
    commit.files.push_back(std::move(page));
  }
  if (!last_path.empty()) commits.push_back({{{last_path}}, message_of_restoration({})});
  return commits;
}

}  // namespace memoor::vault
