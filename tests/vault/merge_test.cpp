#include "vault/merge.hpp"

#include "helpers/testing.hpp"

namespace memoor::vault {
namespace {

const std::string kPage = "domains/food.md";

class Merge : public testing::Test {
 protected:
  /// Merges three versions of one page, and gives its records by id.
  std::map<std::string, Record> merge(const std::vector<Record>& base, const std::vector<Record>& ours,
                                      const std::vector<Record>& theirs) {
    const git::Id start = commit({}, base);
    result = must(merge_trees(repository_, {start, commit(start, ours), commit(start, theirs)}, {}));
    std::map<std::string, Record> records;
    for (Version& version :
         versions_in(kPage, result.files.empty() ? text_of(ours) : result.files.front().bytes.value_or(""))) {
      records[version.record.id] = version.record;
    }
    return records;
  }

  const Record tea{.id = "tea", .content = "Ann drinks oolong.", .source = "test"};
  const Record cake{.id = "cake", .content = "Ann bakes on Sundays.", .source = "test"};
  MergeResult result;

 private:
  static std::string text_of(const std::vector<Record>& records) {
    std::string page;
    for (const Record& record : records) page = append_block(page, render_block(record));
    return page;
  }
  git::Id commit(const git::Id& parent, const std::vector<Record>& records) {
    const git::File file{kPage, text_of(records)};
    return must(repository_.stage_commit(parent, {&file, 1}, "test", "Change the page"));
  }

  TempFolder folder_;
  git::Repository repository_ = must(git::Repository::open_or_create(folder_.path()));
};

Record with_content(Record record, std::string content) {
  record.content = std::move(content);
  return record;
}

TEST_F(Merge, KeepsWhatEachSideAddedToOnePage) {
  const Record soup{.id = "soup", .content = "Ann dislikes leeks.", .source = "test"};
  const std::map<std::string, Record> expected = {{"tea", tea}, {"cake", cake}, {"soup", soup}};
  EXPECT_EQ(merge({tea}, {tea, cake}, {tea, soup}), expected);
  EXPECT_EQ(result.conflicts, 0U);
}

TEST_F(Merge, CombinesChangesToDifferentFields) {
  Record ours = with_content(tea, "Ann drinks sencha."), theirs = tea;
  ours.tags = {"drink"};
  theirs.tags = {"morning"};
  theirs.pinned = true;
  const auto records = merge({tea}, {ours}, {theirs});
  ASSERT_EQ(records.size(), 1U);
  EXPECT_EQ(records.at("tea").content, "Ann drinks sencha.");
  EXPECT_TRUE(records.at("tea").pinned);
  EXPECT_THAT(records.at("tea").tags, testing::UnorderedElementsAre("drink", "morning"));
}

TEST_F(Merge, KeepsBothTextsOfAConflictAtTheHigherPrivacy) {
  Record theirs = with_content(tea, "Ann drinks coffee.");
  theirs.privacy = Privacy::sensitive;
  const auto records = merge({tea}, {with_content(tea, "Ann drinks sencha.")}, {theirs});
  EXPECT_EQ(result.conflicts, 1U);
  ASSERT_EQ(records.size(), 2U);
  const Record &kept = records.begin()->second, &copy = records.rbegin()->second;
  EXPECT_TRUE(are_conflict_copies(kept, copy));
  EXPECT_EQ(original_id(copy.id), "tea");
  EXPECT_THAT((std::vector{kept.content, copy.content}),
              testing::UnorderedElementsAre("Ann drinks sencha.", "Ann drinks coffee."));
  EXPECT_EQ(kept.privacy, Privacy::sensitive);
  EXPECT_EQ(copy.privacy, Privacy::sensitive);
}

TEST_F(Merge, RemovesARecordOnlyIfTheOtherSideLeftItAlone) {
  const Record edited = with_content(tea, "Ann drinks sencha.");
  EXPECT_FALSE(merge({tea, cake}, {edited, cake}, {tea}).contains("cake"));
  EXPECT_EQ(merge({tea, cake}, {edited, cake}, {cake}).at("tea"), edited);
}

TEST(MergeText, KeepsOurLineEnds) {
  EXPECT_EQ(merge_text("a\nb\nc\n", "A\r\nb\r\nc\r\n", "a\nb\nC\n", false), "A\r\nb\r\nC\r\n");
  EXPECT_EQ(merge_text("a\n", "b\n", "c\n", false), std::nullopt);
  EXPECT_EQ(merge_text("a\n", "b\n", "c\n", true), "b\nc\n");
}

}  // namespace
}  // namespace memoor::vault
