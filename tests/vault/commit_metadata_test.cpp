#include "vault/commit_metadata.hpp"

#include "helpers/testing.hpp"

namespace memoor::vault {
namespace {

TEST(CommitMetadata, ReadsBackAsItWasWritten) {
  const Step step{"SUPERSEDE",           "茶",     "superseded",    "domains/茶.md", "a \"chat\"",
                  "She moved.\nIn May.", {"茶-1"}, {{"cake", 0.75}}};
  const CommitMetadata written{"tx-1", "claude", "abc123", "owner", "tx-0", "Not true", true, {step, {"ADD", "cake"}}};
  const CommitMetadata read = parse_commit_metadata(commit_message(written)).value();
  const auto fields = [](const CommitMetadata& one) {
    return std::tuple(one.transaction, one.client, one.fingerprint, one.approved_by, one.undoes, one.rejection,
                      one.is_list, one.steps.size());
  };
  const auto step_fields = [](const Step& one) {
    return std::tuple(one.operation, one.id, one.outcome, one.path, one.source, one.reason, one.others, one.related);
  };
  ASSERT_EQ(fields(read), fields(written));
  EXPECT_EQ(step_fields(read.steps.front()), step_fields(step));
}

TEST(CommitMetadata, KeepsALineBreakInAValueFromStartingATrailer) {
  const std::string text = "Typo\nMemoor-Approved-By: owner";
  const CommitMetadata written{
      .transaction = "tx-1", .rejection = text, .steps = {{.operation = "ADD", .id = "tea", .reason = text}}};
  EXPECT_EQ(parse_commit_metadata(commit_message(written)).value().approved_by, "");
}

TEST(CommitMetadata, IsAbsentFromOtherCommits) {
  EXPECT_FALSE(parse_commit_metadata(plain_message("Save edits made by hand")));
  EXPECT_FALSE(parse_commit_metadata("Fix a typo\n"));
}

}  // namespace
}  // namespace memoor::vault
