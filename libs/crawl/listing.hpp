#pragma once

#include <optional>
#include <string_view>

#include "adstxt/source.hpp"

namespace crosstalk::crawl {

// What the appstore: meta tags of an app's page in a store say. Nothing if it has none.
std::optional<adstxt::App> read_listing(std::string_view html);

}  // namespace crosstalk::crawl
