#include "tidy/tidy_store.hpp"

#include "helpers/testing.hpp"

namespace memoor::tidy {
namespace {

TEST(TidyStore, KeepsRecallsInMemoryUntilTheyAreSaved) {
  const TempFolder folder;
  const Path file = folder / "tidy.db";
  const auto hit = [](const char* id, double score) { return Memory{.record = {.id = id}, .score = score}; };
  {
    TidyStore store(file);
    store.note_recall(access::local_owner(), {.memories = {hit("a", 1), hit("b", 0.6), hit("weak", 0.4)}});
    EXPECT_FALSE(std::filesystem::exists(file));
  }
  EXPECT_THAT(must(TidyStore(file).recalls()),
              testing::ElementsAre(Digests{vault::digest_of("a"), vault::digest_of("b")}));
}

TEST(TidyStore, LeavesOutAFindingThatWasDismissedDuringAScan) {
  const TempFolder folder;
  TidyStore store(folder / "tidy.db");
  must(store.dismiss("f-1", {}));
  must(store.replace_findings({{"f-1"}, {"f-2"}}, Instant()));
  EXPECT_THAT(must(store.findings({}, 0, 10)), testing::ElementsAre(testing::Field(&StoredFinding::id, "f-2")));
}

}  // namespace
}  // namespace memoor::tidy
