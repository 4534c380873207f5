#include "upload_watcher.hpp"

#include <algorithm>
#include <array>

#include "api/json.hpp"
#include "windows/count_key.hpp"

namespace crosstalk::consumer {
namespace {

using uploads::Frame;

// A file with a footer is read once it has been left alone for this long.
constexpr Duration settling_time = 500ms;
// One without is taken to be on its way if it has grown this recently.
constexpr Duration copying_pause_max = 5s;

prometheus::Counter& files_counter(Metrics& metrics, const char* outcome) {
  return metrics.counter("upload_files_total", "Uploaded files, by what became of them.",
                         {{"outcome", outcome}});
}

}  // namespace

std::optional<UploadSettings> UploadSettings::read(Config& config) {
  namespace fs = std::filesystem;
  const std::string named = config.text("uploads.dir", "$UPLOAD_DIR");
  if (named.empty()) return std::nullopt;
  const fs::path folder = fs::absolute(named) / "";
  const auto other_folder = [&](const char* key, const char* name, const char* fallback = "") {
    const std::string text = config.text(key, fallback);
    fs::path other = (text.empty() ? folder / name : fs::absolute(text)) / "";
    if (other.lexically_normal() == folder.lexically_normal()) {
      config.reject(key, "must differ from uploads.dir.");
    }
    return other;
  };
  UploadSettings settings{
      .kafka = kafka::Settings::read(config),
      .counting = uploads::Counting::read(config),
      .folders = {folder, other_folder("uploads.processed_dir", "processed", "$UPLOADED_DIR"),
                  other_folder("uploads.rejected_dir", "rejected")},
      .interval = config.milliseconds("uploads.interval_ms", 10s, 10ms, 24h),
      .patience = config.milliseconds("uploads.patience_ms", 10min, 1s, 30 * 24h)};
  if (settings.folders.processed.lexically_normal() ==
      settings.folders.rejected.lexically_normal()) {
    config.reject("uploads.rejected_dir", "must differ from uploads.processed_dir.");
  }
  return settings;
}

UploadWatcher::UploadWatcher(Host& host, UploadSettings settings)
    : loop_{host.loop},
      settings_{std::move(settings)},
      files_counted_{files_counter(host.metrics, "counted")},
      files_set_aside_{files_counter(host.metrics, "set_aside")},
      rows_sent_{host.metrics.counter("upload_rows_total", "Rows whose counts were sent.")},
      files_waiting_{host.metrics.gauge("upload_files_waiting", "Files left by the last pass.")},
      failing_{host.metrics.gauge("uploads_failing", "1 if the last pass failed.")} {
  host.routes.add("/uploads",
                  {Clearance::full, [this](const http::Request&, const http::Respond& respond) {
                     const auto whole = [](double value) {
                       return static_cast<std::int64_t>(value);
                     };
                     respond({.body = api::dump({{"folder", settings_.folders.uploads.string()},
                                                 {"counted", whole(files_counted_.Value())},
                                                 {"set_aside", whole(files_set_aside_.Value())},
                                                 {"waiting", status_.waiting},
                                                 {"failure", status_.failure}})});
                   }});
  start_pass();
}

void UploadWatcher::start_pass() {
  worker_.post([this] {
    Status status;
    try {
      status.waiting = pass();
    } catch (const std::runtime_error& failure) {
      status.failure = failure.what();
    }
    cluster_.reset();
    loop_.post([this, status] {
      status_ = status;
      status.failure.empty() ? fault_.recovered() : fault_.failed(status.failure);
      files_waiting_.Set(static_cast<double>(status.waiting));
      failing_.Set(fault_.ongoing() ? 1 : 0);
      next_pass_.after(settings_.interval, [this] { start_pass(); });
    });
  });
}

std::size_t UploadWatcher::pass() {
  const uploads::Folder folder{settings_.folders};
  if (!folder.is_ours()) return 0;
  const WallTime now = read_clocks().wall;
  const std::vector<Candidate> candidates = choose(folder, now);
  std::vector<std::string> paths;
  paths.reserve(candidates.size());
  for (const Candidate& each : candidates) {
    paths.push_back(settings_.folders.uploads / each.upload.name);
  }

  // A file of a later window would close the window of one that is still on its way.
  const windows::Rules& rules = settings_.counting.rules;
  WallTime held_from = WallTime::max();
  uploads::read_files(paths, [&](std::size_t index, const uploads::Reading& reading) {
    const auto& [name, upload] = candidates[index];
    if (stopping_ || name.time >= held_from) return false;
    // A file server's clock can be ahead of ours.
    const Duration quiet = std::chrono::abs(now - upload.changed_at);
    const bool is_changing = quiet < settling_time || !folder.is_unchanged(upload);
    if (is_changing || (reading.result == Frame::Kind::unfinished && quiet < settings_.patience)) {
      const WallTime end = name.time - name.time.time_since_epoch() % rules.size + rules.size;
      if (is_changing || quiet < copying_pause_max)
        held_from = std::min(held_from, end + rules.grace);
    } else if (reading.result != Frame::Kind::counted) {
      set_aside(folder, upload, reading.reason);
    } else {
      send(name, reading);
      folder.move_on(upload);
      files_counted_.Increment();
    }
    return true;
  });
  return candidates.empty() ? 0 : folder.list().size();
}

std::vector<UploadWatcher::Candidate> UploadWatcher::choose(const uploads::Folder& folder,
                                                            WallTime now) {
  std::vector<Candidate> candidates;
  for (uploads::Upload& upload : folder.list()) {
    std::optional<uploads::Name> name = uploads::Name::parse(upload.name);
    std::string_view fault;
    if (!name) {
      fault = uploads::misnamed_reason;
    } else if (name->time > now + settings_.counting.rules.ahead_max) {
      fault = "The time in its name is further ahead than counts.ahead_max_ms allows.";
    } else if (folder.was_processed(upload)) {
      fault = "A file of this name has been counted already.";
    } else {
      candidates.push_back({std::move(*name), std::move(upload)});
      continue;
    }
    // Its sender may be about to rename it.
    if (std::chrono::abs(now - upload.changed_at) >= 4 * settling_time) {
      set_aside(folder, upload, fault);
    }
  }
  std::ranges::sort(candidates, {}, &Candidate::name);
  return candidates;
}

void UploadWatcher::send(const uploads::Name& name, const uploads::Reading& reading) {
  const uploads::Counting& counting = settings_.counting;
  const std::array headers{kafka::Header{windows::file_header, name.identity}};
  std::vector<kafka::Letter> letters;
  std::int64_t sent = 0;
  for (const auto& [user_agent, rows] : reading.rows_by_user_agent) {
    if (!counting.admits(user_agent)) continue;
    letters.push_back({windows::CountKey{user_agent, name.kind}.text(), std::to_string(rows),
                       name.time, headers});
    sent += rows;
  }
  if (letters.empty()) return;
  if (!cluster_) {
    cluster_.emplace(settings_.kafka);
    cluster_->create_topic(counting.input_topic, uploads::count_topic_properties,
                           counting.partitions);
  }
  cluster_->write(counting.input_topic, letters);
  rows_sent_.Increment(static_cast<double>(sent));
}

void UploadWatcher::set_aside(const uploads::Folder& folder, const uploads::Upload& upload,
                              std::string_view reason) {
  folder.set_aside(upload, reason);
  files_set_aside_.Increment();
  log::warn("Set the upload {} aside: {}", upload.name, reason);
}

}  // namespace crosstalk::consumer
