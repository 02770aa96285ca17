#include "helpers/testing.hpp"
#include "record/policy.hpp"

namespace memoor {
namespace {

TEST(SimilarPaths, AFolderNamedLikeACopyIsATwin) {
  for (const std::string folder : {"Me/Diary 2", "Me/diary (1)", "Me/Diary copy", "Me/Diary - 副本"}) {
    EXPECT_EQ(find_numbered_copy(folder + "/2026/a.md", "Me/Diary"), folder);
  }
  for (const char* page : {"Me/Diary/a.md", "Me/Diary 2026/a.md", "Me/Diary ideas/a.md", "Diary 2/a.md"}) {
    EXPECT_EQ(find_numbered_copy(page, "Me/Diary"), std::nullopt) << page;
  }
}

TEST(SimilarPaths, ARuleMayHaveTheWrongPlaceEndingOrSpelling) {
  EXPECT_EQ(find_intended_path("Life/日记/a.md", "日记"), "Life/日记");
  EXPECT_EQ(find_intended_path("Diary/a.md", "vault/Diary"), "Diary");
  EXPECT_EQ(find_intended_path("Diary/a.md", "Dairy"), "Diary");
  EXPECT_EQ(find_intended_path("Health.md", "health"), "Health.md");
  EXPECT_EQ(find_intended_path("Me/Health.md", "Health.md"), "Me/Health.md");
  for (const char* page : {"Wealth/a.md", "Recipes/Health.md", "Health food/a.md"}) {
    EXPECT_EQ(find_intended_path(page, "Health"), std::nullopt) << page;
  }
  EXPECT_EQ(find_intended_path("2026/a.md", "2025"), std::nullopt);
}

}  // namespace
}  // namespace memoor
