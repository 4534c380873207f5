#include "crawl/listing.hpp"

#include <re2/re2.h>

#include <map>
#include <string>

#include "adstxt/host.hpp"
#include "core/text.hpp"

namespace crosstalk::crawl {
namespace {

constexpr std::size_t id_size_max = 255;

std::map<std::string, std::string> attributes_in(const std::string& tag) {
  static const RE2 attribute{R"re(([\w-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+)))re",
                             RE2::Latin1};
  std::map<std::string, std::string> attributes;
  re2::StringPiece rest{tag};
  std::string name, in_double, in_single, bare;
  while (RE2::FindAndConsume(&rest, attribute, &name, &in_double, &in_single, &bare)) {
    attributes.emplace(lower_case(name), trim(in_double.append(in_single).append(bare)));
  }
  return attributes;
}

}  // namespace

std::optional<adstxt::App> read_listing(std::string_view html) {
  // Comments and scripts are passed over, since a page's visitors can write what stands in them.
  static const RE2 element{
      R"re((?is)<!--.*?(?:-->|$)|<script\b.*?(?:</script|$)|<meta\s((?:"[^"]*"|'[^']*'|[^"'<>])*)>)re",
      RE2::Latin1};
  std::map<std::string, std::string> values;
  re2::StringPiece rest{html.data(), html.size()};
  for (std::string tag; RE2::FindAndConsume(&rest, element, &tag);) {
    auto attributes = attributes_in(tag);
    const std::string name = lower_case(attributes["name"]);
    if (name.starts_with("appstore:")) values.emplace(name, attributes["content"]);
  }
  if (values.empty()) return std::nullopt;
  return adstxt::App{.developer_host = adstxt::developer_host_of(values["appstore:developer_url"]),
                     .bundle_id = values["appstore:bundle_id"].substr(0, id_size_max),
                     .store_id = values["appstore:store_id"].substr(0, id_size_max)};
}

}  // namespace crosstalk::crawl
