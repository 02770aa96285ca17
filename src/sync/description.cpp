#include "sync/description.hpp"

#include <algorithm>

#include "record/secrets.hpp"
#include "support/format.hpp"
#include "support/text.hpp"
#include "text/code_fences.hpp"

namespace memoor::sync {
namespace {

/// GitHub takes 65,536 characters.
constexpr size_t kBodyBytes = 40'000;
constexpr size_t kPartBytes = 2'500;

std::string fenced(std::string_view language, std::string_view stored) {
  const std::string whole = mask_secrets(stored);
  const std::string_view text = truncate(trim(whole), kPartBytes);
  const std::string fence = fence_for(text);
  return fmt("{0}{1}\n{2}{3}\n{0}\n\n", fence, language, text, text.size() < trim(whole).size() ? " …" : "");
}

std::string_view verb_of(const TransactionSummary::Step& step) {
  if (step.operation == "ADD" && step.receipt.outcome == Outcome::added) return "Add";
  if (step.receipt.outcome == Outcome::superseded) return "Replace";
  return step.receipt.outcome == Outcome::archived ? "Archive" : "Change";
}

std::string section_of(const TransactionSummary::Step& step) {
  const Change change = step.receipt.change.value_or(Change());
  const bool is_reworded = change.before && change.after && change.before->content != change.after->content;
  std::string text = fmt("### {}\n\n", verb_of(step));
  if (is_reworded) text += "Now:\n\n" + fenced("text", change.before->content) + "Proposed:\n\n";
  if (const auto& record = change.after ? change.after : change.before) text += fenced("text", record->content);
  text += fenced("text", fmt("Record: {}\nSource: {}\nReason: {}", step.receipt.id, step.source, step.reason));
  return text +
         fmt("<details><summary>The change in full</summary>\n\n{}</details>\n\n", fenced("diff", step.receipt.diff));
}

}  // namespace

Description describe(const TransactionSummary& proposal) {
  std::vector<const TransactionSummary::Step*> steps;
  for (const auto& step : proposal.steps) {
    if (!step.receipt.diff.empty()) steps.push_back(&step);
  }
  const bool are_alike = !steps.empty() && std::ranges::all_of(steps, [&](const auto* step) {
    return verb_of(*step) == verb_of(*steps.front());
  });
  Description text{fmt("{} {}, proposed by {}", are_alike ? verb_of(*steps.front()) : "Change",
                       steps.size() == 1 ? "a memory" : fmt("{} memories", steps.size()), proposal.client),
                   "**Merge** to approve this, or **close** to reject it.\n\n"};
  size_t shown = 0;
  for (; shown < steps.size() && text.body.size() < kBodyBytes; ++shown) text.body += section_of(*steps[shown]);
  if (shown < steps.size()) text.body += fmt("The changed files show {} more.\n\n", steps.size() - shown);
  text.body += fenced("sh", "memoor review " + proposal.id);
  return text;
}

}  // namespace memoor::sync
