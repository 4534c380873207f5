#include "logger/files.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "logger/section.hpp"

namespace crosstalk::logger {
namespace {

using log_files::Codec;

// For the last flush of a period. A record that comes later still gets a file of its own.
constexpr Duration closing_delay = 2s;
constexpr int disposals_per_flush = 5000;

}  // namespace

Files::Files(const FileSettings& settings, Tally& tally)
    : settings_{settings},
      tally_{tally},
      placeholders_{tally.counter("placeholders_total", "Records that lack a value for the path.")},
      journal_{settings.folder, tally.name(), settings.rotation},
      compressor_{settings.level},
      from_kafka_{compressor_, static_cast<std::size_t>(settings.rotation.size_max)},
      from_others_{compressor_, static_cast<std::size_t>(settings.rotation.size_max)} {
  for (const auto& [channel, path] : settings.paths) {
    rules_.emplace(channel, Rule{log_lines::Pattern{path},
                                 settings.codec.value_or(log_files::codec_of(path))});
  }
}

void Files::write(const Record& record) {
  auto rule = rules_.find(record.channel);
  if (rule == rules_.end()) rule = rules_.find("");
  if (rule == rules_.end()) return tally_.dropped("no_path", "no rule names their channel");

  target_.name.clear();
  if (!rule->second.pattern.append_to(target_.name, record,
                                      settings_.rotation.period_start(record.arrived))) {
    placeholders_.Increment();
  }
  target_.period_end = settings_.rotation.period_end(record.arrived);
  target_.codec = rule->second.codec;
  line_.clear();
  settings_.format == Format::line ? append_line(line_, record)
                                   : append_monitor_line(line_, record);
  (record.origin != nullptr ? from_kafka_ : from_others_).add(target_, line_);
}

void Files::flush() {
  const WallTime now = read_clocks().wall;
  dispose_of_closed(now);  // First, since it can make room.
  if (!from_others_.empty() || journal_.unfinished()) journal_.commit(from_others_, {});
  if (now - closing_delay >= closing_due_) {
    journal_.close_periods(now - closing_delay);
    closing_due_ = settings_.rotation.period_end(now - closing_delay);
  }
}

void Files::dispose_of_closed(WallTime now) {
  if (now < disposal_due_) return;
  const log_files::Shelf& shelf = journal_.shelf();
  int left = disposals_per_flush;
  std::string problem;
  try {
    shelf.each_closed(now - settings_.retention, [&](const log_files::ClosedFile& file) {
      settings_.retention > 0ms ? shelf.remove(file) : log_files::Shelf::forget(file);
      return --left > 0;
    });
  } catch (const std::exception& failure) {
    problem = failure.what();
  }
  if (left > 0) disposal_due_ = now + std::min<Duration>(settings_.retention / 10, 1min);
  tally_.set_problem("remove old files", problem);
}

log_lines::Positions Files::rewind() {
  from_kafka_.clear();
  return journal_.positions();
}

bool Files::commit(const log_lines::Moves& moves) { return journal_.commit(from_kafka_, moves); }

FileSettings FileSettings::read(Section& section, PathRules paths, const log_files::Path& folder) {
  Config& config = section.config();
  Surroundings& surroundings = section.surroundings();
  constexpr std::array<std::optional<Codec>, 4> codecs{std::nullopt, Codec::none, Codec::gzip,
                                                       Codec::zstd};
  const std::string directory = section.text("directory");
  FileSettings settings{
      .folder = surroundings.directory / (directory.empty() ? folder : log_files::Path{directory}),
      .paths = std::move(paths),
      .rotation = {section.interval("rotation_interval", surroundings.rotation_interval),
                   config.integer(section.key("rotation_size_bytes"), 0, 0, 1LL << 50)},
      .codec =
          codecs.at(config.choice(section.key("compression"), {"auto", "none", "gzip", "zstd"})),
      .level = static_cast<int>(config.integer(section.key("compression_level"), 0, 0, 19))};

  std::set<std::string> taken;
  for (const auto& [channel, path] : settings.paths) {
    const std::string key = section.key("path");
    const std::string whole = (settings.folder / path).lexically_normal();
    taken.insert(whole);
    if (!settings.rotation.rotates() && surroundings.paths_taken.contains(whole)) {
      config.reject(key, fmt::format("is \"{}\", which another output writes too.", path));
    }
    if (!settings.codec && (path.ends_with(".bz2") || path.ends_with(".xz"))) {
      config.reject(key, fmt::format("is \"{}\", but only .gz and .zst are written.", path));
    }
    if (config.problems().empty() && settings.rotation.interval == 0ms &&
        log_lines::Pattern{path}.has_time_codes()) {
      config.reject(key,
                    fmt::format("is \"{}\", whose time codes need a rotation_interval.", path));
    }
  }
  surroundings.paths_taken.merge(taken);
  return settings;
}

MakeOutput files(FileSettings settings) {
  return [settings = std::move(settings)](Loop&, Tally& tally) {
    return std::make_unique<Files>(settings, tally);
  };
}

MakeOutput read_files(Section& section, PathRules paths, Format format) {
  const std::string folder =
      format == Format::monitor ? section.text("directory", "$OUTPUT_DIR") : "";
  FileSettings settings = FileSettings::read(section, std::move(paths), folder);
  settings.format = format;
  settings.retention = section.interval("retention", 0ms);
  if (settings.retention > 0ms && !settings.rotation.rotates()) {
    section.reject("retention", "removes closed files, and without rotation none is closed.");
  }
  return files(std::move(settings));
}

PathRules read_path_rules(Section& section) {
  PathRules paths = section.config().properties(section.key("paths"));
  for (const auto& [channel, path] : paths) section.check_pattern("paths", path);
  if (paths.empty() || !section.text("path").empty()) paths[""] = section.pattern("path", "");
  return paths;
}

}  // namespace crosstalk::logger
