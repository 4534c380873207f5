#pragma once

#include <filesystem>

#include "context.hpp"
#include "crawler/pass.hpp"

namespace crosstalk::ctl {

struct CrawlSettings {
  crawler::Settings crawler;
  crawler::Pass::Options pass;
  std::filesystem::path folder;

  // From the command line, over --config, which is JSON or the ioneoss crawler's properties.
  static CrawlSettings read(Context& context);
};

}  // namespace crosstalk::ctl
