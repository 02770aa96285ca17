#include "history/phrase_matcher.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

namespace memoor {
namespace {

TEST(PhraseMatcher, ReplacesTheLongestAndJoinsThoseThatOverlap) {
  const PhraseMatcher phrases({"ab", "abcd", "def", "x"});
  EXPECT_EQ(phrases.replace("abc abcd abcdef xx", "_"), "_c _ _ __");
  EXPECT_EQ(phrases.replace("abcd", "_", [](size_t, size_t end) { return end == 2 ? end : 0; }), "_cd");
}

RC_GTEST_PROP(PhraseMatcher, FindWhatASearchForEachWould, ()) {
  const auto words = rc::gen::container<std::string>(rc::gen::element('a', 'b', '\xE4', '\0'));
  const auto texts = *rc::gen::container<std::set<std::string>>(3, rc::gen::resize(4, rc::gen::nonEmpty(words)));
  const std::string text = *words;
  size_t first = text.npos;
  for (const std::string& one : texts) first = std::min(first, text.find(one));
  const PhraseMatcher phrases(texts);
  RC_ASSERT(phrases.first_in(text) == first);
  RC_ASSERT(!phrases.occur_in(phrases.replace(text, "_")));
}

}  // namespace
}  // namespace memoor
