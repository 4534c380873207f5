#include "crawl_settings.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "adstxt/host.hpp"
#include "core/text.hpp"
#include "daemon/config_file.hpp"
#include "daemon/file.hpp"
#include "directory/settings.hpp"

namespace crosstalk::ctl {
namespace {

void set(Json& settings, std::string_view key, const std::string& value) {
  constexpr std::string_view urls = "crawler.sellers_urls.";  // The names below it hold dots.
  const bool is_url = key.starts_with(urls);
  Json* place = &settings;
  for (const std::string_view name : split(is_url ? urls.substr(0, urls.size() - 1) : key, '.')) {
    if (!place->is_object()) *place = Json::object();
    place = &(*place)[std::string{name}];
  }
  (is_url ? (*place)[std::string{key.substr(urls.size())}] : *place) = value;
}

// Fills `stores` from a properties file, whose other keys are those of config.json.
Json read_settings_file(Context& context, const std::string& path, crawl::Properties& stores) {
  if (path.empty()) return Json::object();
  const std::string text = read_file(path);
  const std::size_t first = text.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  if (first != text.npos && (text[first] == '{' || text[first] == '/')) {
    context.config();  // Explains a mistake in the JSON.
    return Json::parse(text, nullptr, true, /*ignore_comments=*/true);
  }
  stores = crawl::read_properties(text);
  Json settings = Json::object();
  for (const auto& [key, value] : stores) {
    if (key.starts_with("crawler.") || key.starts_with("adstxt."))
      set(settings, key, std::string{trim(value)});
  }
  return settings;
}

void apply_options(const Context& context, Json& settings) {
  for (const auto& [option, key] : {std::pair{"--folder", "adstxt.folder"},
                                    {"--parallelism", "crawler.parallelism"},
                                    {"--allow", "crawler.allowed_networks"},
                                    {"--connect-to", "crawler.connect_to"},
                                    {"--http-port", "crawler.http_port"},
                                    {"--https-port", "crawler.https_port"},
                                    {"--ca-file", "crawler.ca_file"}}) {
    if (context.has(option)) set(settings, key, context.text(option));
  }
  if (context.has("--timeout"))
    set(settings, "crawler.timeout_ms", std::to_string(context.timeout().count()));
  if (context.has("--app-ads") || context.has("--app"))
    set(settings, "crawler.file", "app-ads.txt");
  if (context.has("--sellers")) set(settings, "crawler.all_sellers", "true");
}

void choose_stores(const Context& context, crawl::Properties& stores) {
  const auto choose = [&](const char* option, const std::string& role,
                          const std::string& file_key) {
    if (!context.has(option)) return;
    stores[role] = context.text(option) == "-" ? "console" : "file";
    stores[file_key] = context.text(option);
  };
  if (context.has("DOMAIN") || context.has("--app") || context.has("--input")) {
    stores.erase("datastores.read");
    // A quick look at one domain must not replace the output of settings that were not even named.
    if (!context.has("--config")) stores.erase("datastores.write");
  }
  if (!context.has("--json")) stores.emplace("datastores.write", "console");
  choose("--input", "datastores.read", "filestore.inputfilename");
  choose("--output", "datastores.write", "filestore.outputfilename");
}

crawler::Pass::Options options_of(const Context& context) {
  crawler::Pass::Options options{.app_urls = context.list("--app"),
                                 .starts_over = context.has("--start-over"),
                                 .store_patience = 3s};
  for (const std::string& text : context.list("DOMAIN")) {
    if (adstxt::root_of(options.hosts.emplace_back(adstxt::host_of(text))).empty()) {
      throw Stop{Exit::usage,
                 fmt::format("{} is no domain. For a file of domains, use --input.", text)};
    }
  }
  for (const std::string& url : options.app_urls) {
    if (!http_client::Url::parse(url) || adstxt::listing_name_of(url).empty()) {
      throw Stop{Exit::usage, fmt::format("{} is not the URL of an app's page in a store.", url)};
    }
  }
  return options;
}

}  // namespace

CrawlSettings CrawlSettings::read(Context& context) {
  const std::string path = config_path(context.text("--config"));
  crawl::Properties stores;
  Json json;
  try {
    json = read_settings_file(context, path, stores);
  } catch (const std::runtime_error& failure) {
    throw Stop{Exit::usage, failure.what()};
  }
  apply_options(context, json);
  Config config = make_config(path, api::dump(json));
  stores.merge(crawler::read_store_properties(config));
  choose_stores(context, stores);
  CrawlSettings settings{crawler::Settings::read(config, stores), options_of(context),
                         adstxt::read_folder(config)};
  if (!config.problems().empty())
    throw Stop{Exit::usage, fmt::to_string(fmt::join(config.problems(), "\n"))};
  if (settings.crawler.read_stores.empty() && settings.pass.hosts.empty() &&
      settings.pass.app_urls.empty()) {
    throw Stop{Exit::usage,
               "Name domains, or a list of them with --input, or set datastores.read."};
  }
  return settings;
}

}  // namespace crosstalk::ctl
