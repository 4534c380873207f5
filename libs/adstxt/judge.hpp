#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "adstxt/index.hpp"
#include "adstxt/policy.hpp"
#include "adstxt/question.hpp"

namespace crosstalk::adstxt {

// Answers as of one moment. Like the reader that it holds, keep it briefly. The index and the
// policy must outlive it.
class Judge {
 public:
  Judge(const Index& index, const Policy& policy, WallTime now, Want want = {})
      : reader_{index}, policy_{policy}, now_{now}, want_{std::move(want)} {}

  Answer answer(const Question& question) const;

  // The hosts whose own ads.txt applies to them and lists this seller, sorted. With each root
  // comes its "www.", if the root's file applies there.
  std::vector<std::string> domains_of(std::string_view system, std::string_view account,
                                      Listed as = {true, true}) const;

 private:
  // Each gives the usable file that applies, or null with the reason in `answer`.
  const HeldFile* file_of_site(const std::string& host, Answer& answer) const;
  const HeldFile* file_of_app(const Question& question, Answer& answer) const;
  const HeldFile* file_of(Source source, Answer& answer) const;
  const HeldFile* if_usable(const HeldFile* file, Source source, Answer& answer) const;
  const HeldApp* listing_of(const Question& question, Answer& answer) const;
  const HeldApp* listing_of_bundle(std::string_view bundle) const;

  Index::Reader reader_;
  const Policy& policy_;
  WallTime now_;
  Want want_;
};

}  // namespace crosstalk::adstxt
