#include "search/corrections.hpp"

#include <algorithm>

#include "text/wording.hpp"

namespace memoor::search {
namespace {

constexpr size_t kCheckedHits = 4;
constexpr size_t kRunnersUp = 4;

}  // namespace

Result<std::vector<Ranked>> corrections(const Evidence& evidence, std::span<const Ranked> passed, TextStore& texts) {
  std::vector<Ranked> found;
  if (passed.empty()) return found;
  const View& view = evidence.view;
  const auto key_of = [&](const Ranked& ranked) { return view[ranked.place].identity.key; };
  const auto could_correct = [&](const Ranked& one, const Ranked& hit) {
    const Entry &newer = view[one.place], &older = view[hit.place];
    const auto& shelves = view.catalog().shelves();
    return std::pair(newer.starts, newer.identity.key) > std::pair(older.starts, older.identity.key) &&
           shelves[newer.shelf].scope == shelves[older.shelf].scope;
  };

  const auto hits = passed.first(std::min(passed.size(), kCheckedHits));
  std::vector<Ranked> compared(hits.begin(), hits.end());
  for (const Ranked& near : nearest(evidence, kRunnersUp)) {
    if (std::ranges::contains(passed, key_of(near), key_of)) continue;
    if (std::ranges::any_of(hits, [&](const Ranked& hit) { return could_correct(near, hit); }))
      compared.push_back(near);
  }
  if (compared.size() == hits.size()) return found;

  std::vector<std::string> wordings;
  for (const Ranked& ranked : compared) {
    const auto passage = TRY(texts.passage(view[ranked.place].id));
    wordings.push_back(passage ? passage->text : "");
  }
  for (const auto& [hit, other] : possible_clashes(std::vector<std::string_view>(wordings.begin(), wordings.end()))) {
    const bool corrects = hit < hits.size() && other >= hits.size() && could_correct(compared[other], compared[hit]);
    if (corrects && !std::ranges::contains(found, compared[other].place, &Ranked::place)) {
      found.push_back({compared[other].place, passed.back().score});
    }
  }
  return found;
}

}  // namespace memoor::search
