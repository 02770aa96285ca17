#include "memory/text_change.hpp"

#include <algorithm>

#include "text/wording.hpp"

namespace memoor {
namespace {

constexpr size_t kVersionsRead = 50;

}  // namespace

Result<TextChange> last_text_change(vault::View& view, const vault::StoredRecord& stored) {
  const Record& current = stored.version.record;
  const auto versions = TRY(view.history().past_versions(current.id, kVersionsRead));
  const auto former = std::ranges::find_if(versions, [&](const vault::PastVersion& past) {
    const Record& record = past.version.record;
    return !same_words(record.content, current.content) || !same_words(record.title, current.title);
  });

  // The first version with the current words. It is the current version if those words are not committed yet.
  const Record* first = &current;
  std::pair<Instant, int64_t> commit(view.now(), INT64_MAX);
  if (former != versions.begin()) {
    first = &former[-1].version.record;
    commit = TRY(view.history().time_of(former[-1].commit)).value_or(commit);
  }

  TextChange change{stored.time, {commit.second, stored.key}};
  if (former == versions.end()) {
    if (first->updated_at) change.time = std::max(stored.time, first->updated_at->instant);
    change.is_original = !versions.empty() && versions.size() < kVersionsRead;
  } else if (const Record& before = former->version.record; first->recorded_at == before.recorded_at) {
    const bool is_dated =
        first->updated_at && (!before.updated_at || first->updated_at->instant > before.updated_at->instant);
    change.time = is_dated ? first->updated_at->instant : commit.first;
  }
  return change;
}

Result<bool> has_newer_text(vault::View& view, const vault::StoredRecord& one, const vault::StoredRecord& other) {
  const TextChange first = TRY(last_text_change(view, one));
  return first.is_later_than(TRY(last_text_change(view, other)));
}

}  // namespace memoor
