// The examples are model-written and model-labelled.

#include "record/personal_details.hpp"

#include "helpers/testing.hpp"

namespace memoor {
namespace {

std::string_view topic_in(const Record& record) {
  const auto detail = find_personal_detail(record);
  return detail ? name_of(detail->topic) : "none";
}

void expect_topic(std::string_view topic, std::initializer_list<const char*> texts) {
  for (const char* text : texts) EXPECT_EQ(topic_in({.content = text}), topic) << text;
}

TEST(PersonalDetails, HealthIsFoundInEnglish) {
  expect_topic("health", {"Was diagnosed with type 2 diabetes in March.",
                          "Takes sertraline every morning",
                          "User is on 2.5 mg of something for her heart.",
                          "Has ADHD and prefers short lists",
                          "Mum starts CHEMO next week",
                          "Sees a therapist on Thursdays.",
                          "Is 14 weeks pregnant, and hasn't told work",
                          "Knee surgery is booked for May",
                          "Lives with rheumatoid arthritis",
                          "Switched from atorvastatin to rosuvastatin",
                          "Blood pressure was 150/95",
                          "Carries an EpiPen",
                          "Dad has Parkinson’s",
                          "Has been sober since 2019",
                          "Health: back trouble, mostly in winter",
                          "Diagnosis: long QT",
                          "Has bipolar II",
                          "Is on lisinopril",
                          "Takes Zyrtec as needed",
                          "Broke her left wrist skiing",
                          "Has carpal tunnel syndrome"});
}

TEST(PersonalDetails, HealthIsFoundInChinese) {
  expect_topic("health",
               {"去年确诊了二型糖尿病", "每天早上吃一片舍曲林", "用户有中度抑郁，正在看心理医生", "妈妈下周做手术",
                "怀孕１４周，还没告诉公司", "对青霉素过敏", "体检发现肺部有结节", "有高血压，一直在吃氨氯地平",
                "每晚１０ｍｇ", "孩子有哮喘", "诊断：桥本", "父亲得了尿毒症", "长期失眠", "膝盖一直不太好"});
}

TEST(PersonalDetails, MoneyIsFoundInEnglish) {
  expect_topic("money", {"Earns $145,000 a year", "Salary is 85000", "Owes her brother £3k", "Has about 40k in savings",
                         "Is still paying off student loans", "Credit score is 640", "Pays €1,200 in rent",
                         "Filed for bankruptcy in 2021", "Makes about 90k a year", "The mortgage has 22 years to run",
                         "Is behind on rent", "Makes $120,000 at Acme", "Has $12,000 on credit cards",
                         "Inherited 200,000 euros"});
}

TEST(PersonalDetails, MoneyIsFoundInChinese) {
  expect_topic("money", {"月薪两万五", "工资到手1w2", "税后到手 18000", "房贷还剩 80 万", "存款大概 30w",
                         "欠朋友五千块", "去年炒股亏了十几万", "年终奖发了 6 万", "信用卡逾期过两次", "每月房租 4500",
                         "花呗还有 8000 没还", "基金里有２０万"});
}

TEST(PersonalDetails, OrdinaryNotesInEnglishAreLeftAlone) {
  expect_topic("none", {"Prefers short answers with code first",
                        "The health check is at /healthz",
                        "Diagnosed the flaky test: it was a race",
                        "The diagnosis of the outage took two hours",
                        "Wants to pay down technical debt in Q3, about 2,000 lines",
                        "The load balancer takes 10k requests a second",
                        "Is reading a history of the Great Depression",
                        "Her star sign is Cancer",
                        "Run memoor doctor after an upgrade",
                        "The Pro plan costs $20 a month",
                        "Saved the report as a PDF",
                        "Runs 5k on Saturdays",
                        "Is vegetarian",
                        "The salary column is a decimal",
                        "Lives on the left bank of the river",
                        "Uses an IVF-PQ index for vectors",
                        "Works as a nurse in Leeds",
                        "Owes Ann a reply",
                        "The kiln cost £900. She saved the receipt.",
                        "Shares a 4K monitor with Ben",
                        "Takes the 8:15 train",
                        "The budget is 1,500 tokens a turn",
                        "Visits Mali in April",
                        "Saved 3,000 rows to the cache",
                        "Takes notes daily",
                        "Wants pills for the tags"});
}

TEST(PersonalDetails, OrdinaryNotesInChineseAreLeftAlone) {
  expect_topic("none", {"回答尽量简短，先给代码", "健康检查接口是 /healthz", "用这个脚本诊断网络问题", "不吃香菜",
                        "收入确认模块有 3 万行代码", "每周六跑步五公里", "这段代码有个老毛病", "杀毒软件报了病毒",
                        "会员每月 25 元", "负载均衡每秒一万次请求", "技术负债要在三季度还清", "主流产品都支持这个格式",
                        "工资表导出为 Excel", "欠小王一顿饭", "在银行做后端开发", "喜欢喝山药粥", "周末去西湖边骑车",
                        "这把刀花了 300 块", "今年读完了《万历十五年》"});
}

TEST(PersonalDetails, ALabelTellsWhenTheTextDoesNot) {
  EXPECT_EQ(topic_in({.title = "Medications", .content = "The blue one, at night"}), "health");
  EXPECT_EQ(topic_in({.title = "健康状况", .content = "左膝不太好"}), "health");
  EXPECT_EQ(topic_in({.content = "About 12 left", .tags = {"home", "finance"}}), "money");
  EXPECT_TRUE(find_personal_detail({.content = "招行 32000"}, "生活/财务/三月.md"));
  EXPECT_FALSE(find_personal_detail({.content = "招行 32000"}, "三月.md"));
  EXPECT_EQ(topic_in({.title = "Health checks", .content = "Polled each minute"}), "none");
}

TEST(PersonalDetails, TheExcerptIsTheSentenceThatHoldsIt) {
  const auto detail = find_personal_detail({.content = "# Monday\nFired the kiln. Took 2.5 mg at noon. Rain later."});
  EXPECT_EQ(detail.value_or(PersonalDetail{}).excerpt, "Took 2.5 mg at noon");
}

}  // namespace
}  // namespace memoor
