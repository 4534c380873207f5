#include "logger/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "core/text.hpp"
#include "logger/files.hpp"
#include "logger/section.hpp"
#include "protocol/channel.hpp"

namespace crosstalk::logger {

#define OUTPUT_TYPE(name) MakeOutput read_##name##_output(Section& section);
#include "output_types.inc"
#undef OUTPUT_TYPE

OutputTypes built_in_types() {
  return {
#define OUTPUT_TYPE(name) {#name, read_##name##_output},
#include "output_types.inc"
  };
}

namespace {

constexpr auto monitor_name = "monitor";
constexpr auto events_name = "events";

// By date and campaign, which wins, bids and pixels each spell their own way.
MakeOutput read_events(Section& section) {
  Config& config = section.config();
  const std::string of_no_campaign = "%F/$(0)-%H%M%S.log.gz";
  return read_files(section, {{"", "%F/$(adId|adid|ad_id)/$(0)-%H%M%S.log.gz"},
                              {config.text("app.reasons_topic", "reasons"), of_no_campaign},
                              {"requests", of_no_campaign},
                              {"status", of_no_campaign}});
}

std::vector<std::string> bidder_topics(Config& config) {
  const auto named = [&config](std::string_view key, std::string_view fallback) {
    return kafka::read_topic(config, key, fallback);
  };
  return {named("consumer.bids_topic", "bids"),
          named("consumer.wins_topic", "wins"),
          named("consumer.pixels_topic", "pixels"),
          named("consumer.clicks_topic", "clicks"),
          named("app.reasons_topic", "reasons"),
          "videoevents",
          "postbackevents",
          "requests",
          "status"};
}

std::vector<Publisher> read_publishers(Section& logger) {
  std::vector<Publisher> publishers;
  for (const std::string& given : logger.config().list(logger.key("publishers"), "$PUBLISHERS")) {
    constexpr std::string_view scheme = "tcp://";
    const bool has_scheme = lower_case(given).starts_with(scheme);
    const std::string rest = given.substr(has_scheme ? scheme.size() : 0);
    const auto channel = protocol::Channel::parse(std::string{scheme} + rest);
    const auto address = channel ? channel->address : Address::parse(rest);
    if (address && address->host.find_first_of("/*&") == std::string::npos) {
      publishers.push_back({*address, channel ? channel->topic : ""});
    } else {
      logger.reject("publishers", fmt::format("has \"{}\", which is not tcp://host:port or "
                                              "tcp://host:port&topic.",
                                              given));
    }
  }
  return publishers;
}

Route read_route(Section& section, const std::function<MakeOutput(Section&)>& read_output) {
  Route route{.name = section.name(),
              .make = read_output(section),
              .topics = section.topics("topics", section.surroundings().topics)};
  const std::string allow = section.text("allow");
  const std::string deny = section.text("deny");
  std::string_view culprit = "allow";
  try {
    route.filter = {allow, ""};
    culprit = "deny";
    route.filter = {allow, deny};
  } catch (const std::invalid_argument& mistake) {
    section.reject(culprit, fmt::format("cannot be used: {}.", mistake.what()));
  }
  const std::string rate = section.text("sample_rate", "1");
  route.sample_rate = parse_number<double>(rate).value_or(-1);
  if (!(route.sample_rate >= 0 && route.sample_rate <= 1)) {
    section.reject("sample_rate",
                   fmt::format("is \"{}\", but must be from 0 to 1, such as 0.01.", rate));
  }
  section.reject_unknown_members();
  return route;
}

void read_outputs(Config& config, const OutputTypes& types, Surroundings& surroundings,
                  std::vector<Route>& routes) {
  std::vector<std::string> names = config.names("logger.outputs");
  if (names.empty()) names = {events_name};
  for (const std::string& name : names) {
    if (name.empty() || as_topic(name) != name || name.find('.') != name.npos ||
        name == monitor_name) {
      config.reject("logger.outputs", fmt::format("has \"{}\", but an output's name is letters, "
                                                  "digits, - and _, and not monitor.",
                                                  name));
      continue;
    }
    Section section{config, "logger.outputs." + name, name, surroundings};
    if (!config.flag(section.key("enabled"), true)) continue;
    const std::string type = lower_case(section.text("type"));
    if (type.empty() && name == events_name) {
      routes.push_back(read_route(section, read_events));
    } else if (types.contains(type)) {
      routes.push_back(read_route(section, types.at(type)));
    } else {
      section.reject("type", fmt::format("is \"{}\", but must be one of: {}.", type,
                                         fmt::join(std::views::keys(types), ", ")));
    }
  }
}

void read_monitor(Config& config, Surroundings& surroundings, std::vector<Route>& routes) {
  Section section{config, "logger.monitor", monitor_name, surroundings};
  if (!config.flag(section.key("enabled"), true)) return;
  surroundings.topics = {kafka::read_topic(config, "counts.input_topic", "input-topic"),
                         kafka::read_topic(config, "counts.output_topic", "output-topic")};
  surroundings.rotation_interval = 0ms;
  Route& route = routes.emplace_back(read_route(section, [](Section& monitor) {
    return read_files(monitor, {{"", monitor.pattern("path", "output.txt")}}, Format::monitor);
  }));
  route.kafka_only = true;
}

}  // namespace

Settings Settings::read(Config& config, const Overrides& overrides, const OutputTypes& types) {
  Settings settings{.kafka = kafka::Settings::read(config)};
  Surroundings surroundings{.kafka = settings.kafka};
  Section logger{config, "logger", "", surroundings};

  std::string directory = overrides.directory;
  if (directory.empty()) directory = logger.text("directory", "$LOG_DIR");
  surroundings.directory = directory.empty() ? "data_logger" : directory;
  surroundings.rotation_interval =
      overrides.rotation_interval.empty()
          ? logger.interval("rotation_interval", 1h)
          : read_interval(config, "--rotation-interval", overrides.rotation_interval);
  surroundings.topics = logger.topics("topics", bidder_topics(config));

  settings.group = logger.text("group", settings.group);
  settings.topics_hold_fields = config.choice("logger.topic_values", {"whole", "fields"}) == 1;
  settings.queue_size_max = config.integer("logger.queue_size_mb", 256, 1, 65'536) << 20;
  settings.publishers = read_publishers(logger);
  settings.lookup_interval =
      config.milliseconds("logger.lookup_interval_ms", settings.lookup_interval, 100ms, 24h);
  read_outputs(config, types, surroundings, settings.routes);
  read_monitor(config, surroundings, settings.routes);
  return settings;
}

}  // namespace crosstalk::logger
