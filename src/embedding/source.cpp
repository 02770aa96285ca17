#include "embedding/source.hpp"

#include <utility>

#include "embedding/reranker.hpp"
#include "support/format.hpp"

namespace memoor::embedding {
namespace {

/// Callers retry without end. Without this limit, a wrong file from a mirror would be downloaded again and again.
constexpr int kMaxWrongDownloads = 2;

}  // namespace

Source::Source(const std::string& model, Progress progress)
    : progress_(std::move(progress)),
      folder_(model.starts_with("~/") ? get_env("HOME").value_or("~") + model.substr(1) : model) {
  if (model == kDefaultModel || model == kDefaultReranker || !has_folder()) hub_ = HubModel::parse(model);
  std::error_code ignored;
  folder_ = hub_ ? hub_->folder() : absolute(folder_, ignored);
}

Result<Path> Source::obtain(HubModel::Recheck recheck, const std::stop_token& stop) {
  if (wrong_downloads_ >= kMaxWrongDownloads && needs_download()) return std::unexpected(last_wrong_download_);
  if (const Result<> fetched = hub_ ? hub_->fetch(recheck, progress_, stop) : Result<>(); !fetched) {
    if (fetched.error().code == Code::unreadable_file) {
      ++wrong_downloads_;
      last_wrong_download_ = fetched.error();
    }
    return std::unexpected(fetched.error());
  }
  if (has_folder()) return folder_;
  return fail(Code::not_found, fmt("There is no model folder {}.", folder_.string()),
              "Set `model` under [embedding] to a folder, to a hub name such as owner/name, or to none.");
}

bool Source::has_folder() const {
  std::error_code ignored;
  return is_directory(folder_, ignored);
}

}  // namespace memoor::embedding
