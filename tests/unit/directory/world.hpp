#pragma once

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "adstxt/judge.hpp"
#include "directory/directory.hpp"

namespace crosstalk::adstxt {

using Lines = std::vector<std::string>;

// A directory in a folder of its own, and what a crawler would do to it.
class World : public testing::Test {
 protected:
  ~World() override {
    directory.reset();
    std::filesystem::remove_all(folder);
  }

  Fetch fetch(Outcome outcome = Outcome::fetched) const {
    return {.outcome = outcome, .tried_at = now, .expires_at = now + 1h, .confirmed_at = now};
  }
  void publish(const std::string& host, const std::string& text, Kind kind = Kind::ads_txt) {
    directory->put({{{kind, host}, fetch(), std::make_shared<File>(parse_and_keep(text))}});
  }
  void lose(const std::string& name, Kind kind = Kind::ads_txt) {
    directory->put({{{kind, name}, fetch(Outcome::not_found), Drop{}}});
  }
  void restart() { directory.emplace(folder); }

  Judge judge() {
    return {directory->index(), policy, now,
            [this](const Source& source, std::string_view) { wanted.push_back(source); }};
  }
  // Such as "authorised listed". The seller is account 1 of ssp.com, unless the question has one.
  std::string ask(Question question) {
    if (question.system.empty()) question.system = "ssp.com";
    if (question.account.empty()) question.account = "1";
    answer = judge().answer(question);
    return std::string{name_of(answer.verdict)} + ' ' + std::string{name_of(answer.reason)};
  }

  const std::string authorised = "authorised listed";
  const std::string unauthorised = "unauthorised not_listed";
  const std::string unknown = "unknown not_fetched";
  const std::string ours = "ssp.com, 1, DIRECT\n";
  const std::string theirs = "ssp.com, 2, DIRECT\n";

  std::filesystem::path folder = testing::TempDir() + "directory-" + std::to_string(getpid());
  std::optional<Directory> directory{folder};
  Policy policy{.age_max = std::chrono::days{30},
                .app_stores = {"play.google.com", "apps.apple.com", "store.example"},
                .exchanges = {{"nexage", "ssp.com"}}};
  WallTime now = from_epoch_ms(1'800'000'000'000);
  std::vector<Source> wanted;
  Answer answer;
};

}  // namespace crosstalk::adstxt
