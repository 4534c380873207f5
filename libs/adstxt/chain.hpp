#pragma once

#include "adstxt/index.hpp"
#include "adstxt/question.hpp"

namespace crosstalk::adstxt {

// The usable files that bear on a question. Either may be null.
struct Files {
  const HeldFile* own = nullptr;
  const HeldFile* partner = nullptr;
  bool names_partner = false;  // The question names one, and the own file declares it.
};

// The question must have a chain. What is missing or confidential never fails a check.
ChainChecks check_chain(const Question& question, const Files& files, const Index::Reader& reader,
                        const Want& want);

}  // namespace crosstalk::adstxt
