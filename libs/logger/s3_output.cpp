#include <fmt/core.h>
#include <sys/stat.h>

#include <atomic>

#include "core/text.hpp"
#include "logger/files.hpp"
#include "logger/section.hpp"

namespace crosstalk::logger {
namespace {

constexpr std::int64_t file_size_default = 1LL << 30;
constexpr std::int64_t file_size_max = 4LL << 30;  // One request takes 5 GB.
constexpr Duration last_uploads_patience = 4s;
const std::string identity_header = "x-amz-meta-crosstalk-file";

struct BucketSettings {
  FileSettings files;
  http_client::Settings server;
  std::string prefix;  // The bucket, and what all keys start with.
};

// Tells this file from any other that has had its name, here or on another machine.
std::uint64_t identity_of(const log_files::Descriptor& file, const std::string& name) {
  struct stat status{};
  log_files::check(fstat(file.number(), &status) == 0, "measure", name);
  return std::uint64_t{1'000'000'000} * status.st_mtim.tv_sec + status.st_mtim.tv_nsec +
         status.st_ino;
}

std::string target_of(std::string_view key) {
  std::string target;
  for (const std::string_view part : split(key, '/')) target += "/" + http_client::escape(part);
  return target;
}

// Files in a local folder, each of which moves to the bucket once it is closed.
class S3 : public Files {
 public:
  S3(const BucketSettings& settings, Tally& tally)
      : Files{settings.files, tally},
        tally_{tally},
        uploads_{tally.counter("uploads_total", "Files moved to the bucket.")},
        prefix_{settings.prefix},
        client_{settings.server.while_true([this] { return goes_on(); })} {}
  ~S3() override { give_up_at(read_clocks().steady); }

  void close() override {
    journal().close_periods(WallTime::max());
    give_up_at(read_clocks().steady + last_uploads_patience);
    uploader_.post([this] { upload_closed(); });
  }

 private:
  void give_up_at(SteadyTime time) {
    if (deadline_.load() == SteadyTime::max()) deadline_ = time;
  }
  bool goes_on() const { return read_clocks().steady < deadline_.load(); }

  void dispose_of_closed(WallTime /*now*/) override {
    if (busy_.exchange(true)) return;
    uploader_.post([this] {
      upload_closed();
      busy_ = false;
    });
  }

  void upload_closed() {
    const log_files::Shelf& shelf = journal().shelf();
    std::string problem;
    try {
      shelf.each_closed(WallTime::max(), [&](const log_files::ClosedFile& closed) {
        if (const auto file = shelf.open(closed)) upload(*file, closed.name);
        shelf.remove(closed);
        return goes_on();
      });
    } catch (const std::exception& failure) {
      problem = failure.what();
    }
    tally_.set_problem("upload", problem);
  }

  // An object is never replaced. If another has the key, this one gets a number that is its own, so
  // that a second attempt finds the first.
  void upload(const log_files::Descriptor& file, const std::string& name) {
    const std::uint64_t identity = identity_of(file, name);
    for (const std::string& key : {name, log_lines::with_counter(name, identity)}) {
      const std::string target = target_of(prefix_ + key);
      const int status = client_.send("HEAD", target).status;
      if (status == 200 && client_.header(identity_header) == std::to_string(identity)) return;
      if (status == 200) continue;
      if (status != 404) fail(status, "look for " + prefix_ + key);
      const auto response = client_.put(
          target,
          {.descriptor = file.number(),
           .size = file.size(),
           .headers = {{identity_header, std::to_string(identity)}, {"If-None-Match", "*"}}});
      if (response.status != 200) fail(response.status, "store " + prefix_ + key);
      return uploads_.Increment();
    }
    throw std::runtime_error{"The bucket has other objects under both names of " + name};
  }

  [[noreturn]] void fail(int status, const std::string& action) const {
    throw std::runtime_error{
        fmt::format("{} answered {} when asked to {}", client_.url(), status, action)};
  }

  Tally& tally_;
  prometheus::Counter& uploads_;
  std::string prefix_;
  http_client::Client client_;
  std::atomic<bool> busy_ = false;
  std::atomic<SteadyTime> deadline_ = SteadyTime::max();
  Worker uploader_;
};

}  // namespace

MakeOutput read_s3_output(Section& section) {
  Config& config = section.config();
  const auto required = [&](std::string_view member, std::string_view fallback,
                            std::string_view meaning) {
    return std::string{trim(config.required(section.key(member), fallback, meaning))};
  };
  std::string region = section.text("region", "$AWS_REGION");
  if (region.empty()) region = "us-east-1";
  BucketSettings settings{
      .files = FileSettings::read(section, read_path_rules(section), ".spool/" + section.name()),
      .server = {.url = section.text("url"),
                 .body_size_max = 1 << 20,
                 .ca_file = section.text("ca_file"),
                 .user = required("access_key", "$AWS_ACCESS_KEY_ID", "the access key's id"),
                 .password = required("secret_key", "$AWS_SECRET_ACCESS_KEY", "the key's secret"),
                 .headers = {{"x-amz-content-sha256", "UNSIGNED-PAYLOAD"}},
                 .aws_sigv4 = fmt::format("aws:amz:{}:s3", region)},
      .prefix = required("bucket", "", "the bucket's name") + "/" + section.text("prefix")};
  section.check_server("url", settings.server);

  log_lines::Rotation& rotation = settings.files.rotation;
  if (rotation.size_max == 0) rotation.size_max = file_size_default;
  if (rotation.size_max > file_size_max) section.reject("rotation_size_bytes", "is over 4 GiB.");
  return [settings](Loop&, Tally& tally) { return std::make_unique<S3>(settings, tally); };
}

}  // namespace crosstalk::logger
