#include "record/lookalikes.hpp"

#include "helpers/testing.hpp"

namespace memoor {
namespace {

TEST(Lookalikes, AFolderNamedLikeACopyIsATwin) {
  for (const std::string folder : {"Me/Diary 2", "Me/diary (1)", "Me/Diary copy", "Me/Diary - 副本"}) {
    EXPECT_EQ(numbered_twin(folder + "/2026/a.md", "Me/Diary"), folder);
  }
  for (const char* page : {"Me/Diary/a.md", "Me/Diary 2026/a.md", "Me/Diary ideas/a.md", "Diary 2/a.md"}) {
    EXPECT_EQ(numbered_twin(page, "Me/Diary"), std::nullopt) << page;
  }
}

TEST(Lookalikes, ARuleMayHaveTheWrongPlaceEndingOrSpelling) {
  EXPECT_EQ(likely_meant("Life/日记/a.md", "日记"), "Life/日记");
  EXPECT_EQ(likely_meant("Diary/a.md", "vault/Diary"), "Diary");
  EXPECT_EQ(likely_meant("Diary/a.md", "Dairy"), "Diary");
  EXPECT_EQ(likely_meant("Health.md", "health"), "Health.md");
  EXPECT_EQ(likely_meant("Me/Health.md", "Health.md"), "Me/Health.md");
  for (const char* page : {"Wealth/a.md", "Recipes/Health.md", "Health food/a.md"}) {
    EXPECT_EQ(likely_meant(page, "Health"), std::nullopt) << page;
  }
  EXPECT_EQ(likely_meant("2026/a.md", "2025"), std::nullopt);
}

}  // namespace
}  // namespace memoor
