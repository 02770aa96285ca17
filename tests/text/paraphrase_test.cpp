#include "helpers/testing.hpp"
#include "text/wording.hpp"

namespace memoor {
namespace {

void expect_judged(Paraphrase expected, const std::vector<std::array<const char*, 2>>& pairs) {
  for (const auto& [one, other] : pairs) {
    EXPECT_EQ(judge_paraphrase(one, other), expected) << one << " | " << other;
    EXPECT_EQ(judge_paraphrase(other, one), expected) << other << " | " << one;
  }
}

TEST(Paraphrase, AValueHasTheSameTermsInAnyNotation) {
  expect_judged(Paraphrase::same_terms, {{"It opens on March 3rd, 2027", "It opens on 2027-03-03"},
                                         {"Call at 3:30 pm", "Call at 15:30"},
                                         {"Rent is $1,200", "The rent is 1200 dollars"},
                                         {"下午三点半开会", "15:30 开会"},
                                         {"周五倒垃圾", "倒垃圾周五"}});
}

TEST(Paraphrase, AnotherValueNamePersonOrSenseRulesItOutInEitherLanguage) {
  expect_judged(Paraphrase::ruled_out, {{"The class starts at 3 pm", "下午四点上课"},
                                        {"I eat lamb", "我不吃羊肉"},
                                        {"My son swims", "我女儿会游泳"},
                                        {"我怕高", "我妈怕高"},
                                        {"我哥是老师", "我表哥是老师"},
                                        {"My left knee hurts", "我右膝盖疼"},
                                        {"I drink coffee", "I rarely drink coffee"},
                                        {"不，要辣", "不要辣"},
                                        {"The queue is Kafka", "消息队列用 RabbitMQ"},
                                        {"I read Greek", "I can read texts in Latin"},
                                        {"Ann pays Ben", "Ben pays Ann"},
                                        {"Tom is a cat", "Tom has a cat"},
                                        {"I live in York", "I lived in York"},
                                        {"We ship on Friday", "We ship on Friday?"}});
}

TEST(Paraphrase, TellsTheKindsThatNeedAModel) {
  expect_judged(Paraphrase::substituted, {{"Ann owns the laptop", "Ann has the laptop"}, {"我会游泳", "我会滑雪"}});
  expect_judged(Paraphrase::translated, {{"The class starts at 3 pm", "下午三点上课"}});
  expect_judged(Paraphrase::reworded, {{"I sleep badly", "Insomnia keeps me awake"}});
  expect_judged(Paraphrase::extended, {{"偏好深色", "界面统一用深色"}});
  EXPECT_TRUE(extends("界面统一用深色", "偏好深色"));
  EXPECT_FALSE(extends("偏好深色", "界面统一用深色"));
}

}  // namespace
}  // namespace memoor
