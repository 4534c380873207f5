#include <fmt/core.h>

#include <atomic>

#include "api/parse.hpp"
#include "core/random_id.hpp"
#include "core/text.hpp"
#include "elastic/settings.hpp"
#include "log_files/disk.hpp"
#include "log_lines/pattern.hpp"
#include "logger/documents.hpp"
#include "logger/section.hpp"

namespace crosstalk::logger {
namespace {

using api::Json;

constexpr std::size_t request_size = 4 << 20;
constexpr std::size_t document_size_max = 8 << 20;
constexpr Duration patience_at_stop = 3s;

struct IndexSettings {
  http_client::Settings server;
  std::string index;
  std::string document_type;
};

// Of an error for a document that was sent as text: whether it comes from the mapping or the
// index's name. The status is 400 also for a missing pipeline, or an alias without an index.
bool is_lasting(const Json& error) {
  const std::string type = error.value("type", "");
  const std::string whole = api::dump(error);
  return type.ends_with("parsing_exception") || type == "strict_dynamic_mapping_exception" ||
         type == "invalid_index_name_exception" ||
         whole.find("Limit of total fields") != std::string::npos ||
         whole.find("immense term") != std::string::npos;
}

// Each document has an id of its own, so that sending it again changes nothing. It is created, as a
// data stream allows nothing else.
class Elasticsearch : public Output {
 public:
  Elasticsearch(const IndexSettings& settings, Tally& tally)
      : tally_{tally},
        wrapped_{tally.counter("refused_documents_total", "Indexed as text after a refusal.")},
        document_type_{settings.document_type},
        pattern_{settings.index},
        client_{settings.server.while_true(
            [this] { return !hurried_ || read_clocks().steady < sent_ + patience_at_stop; })} {}

  void write(const Record& record) override {
    const std::string id = id_of(record);
    int part = 0;
    for (Document& document : documents_of(record)) {
      if (document.json.size() > document_size_max) {
        tally_.dropped("too_large", "a document is over 8 MiB");
        continue;
      }
      std::string index;
      pattern_.append_to(index, record, document.time);
      Json action{{"_index", lower_case(index)}, {"_id", fmt::format("{}-{}", id, part++)}};
      if (!document_type_.empty()) action["_type"] = document_type_;
      waiting_.push_back({api::dump({{"create", action}}), std::move(document)});
      size_ += waiting_.back().size();
    }
  }

  Duration flush_interval() const override { return 800ms; }
  bool full() const override { return size_ >= request_size; }

  void hurry() override { hurried_ = true; }

  void flush() override {
    while (!waiting_.empty()) send_some();
    size_ = 0;
  }

 private:
  struct Item {
    std::string action;
    Document document;
    std::string refusal;  // If there is one, the document goes as text.

    std::size_t size() const { return action.size() + document.json.size(); }
  };

  std::string id_of(const Record& record) {
    if (record.origin == nullptr) return fmt::format("{}-{}", run_, ++sequence_);
    return fmt::format("{}-{}-{}-{:x}", record.channel, record.origin->partition,
                       record.origin->offset, fingerprint_of(*record.origin));
  }

  void send_some() {
    std::string body;
    std::size_t count = 0;
    for (; count < waiting_.size() && body.size() < request_size; ++count) {
      const auto& [action, document, refusal] = waiting_[count];
      body += fmt::format("{}\n{}\n", action,
                          refusal.empty() ? document.json : as_refused(document, refusal));
    }
    sent_ = read_clocks().steady;
    const auto response = client_.post("/_bulk?filter_path=items.*.status,items.*.error", body);
    const Json reply = api::parse(response.body).value_or(nullptr);
    if (response.status != 200 || !reply.contains("items") || reply["items"].size() != count) {
      throw std::runtime_error{fmt::format("{} answered {}: {}", client_.url(), response.status,
                                           response.body.substr(0, 200))};
    }

    std::vector<Item> again;
    std::string obstacle;
    for (std::size_t at = 0; at < count; ++at) {
      const Json& outcome = reply["items"].at(at).at("create");
      const int status = outcome.at("status");
      if (status < 300 && !waiting_[at].refusal.empty()) wrapped_.Increment();
      if (status < 300 || status == 409) continue;  // An earlier attempt has stored it.
      Item item = waiting_[at];
      const std::string why = api::dump(outcome.at("error")).substr(0, 500);
      const std::string type = outcome.at("error").value("type", "");
      const bool may_be_its_fault =
          status == 400 && type != "index_closed_exception" && type != "validation_exception";
      if (may_be_its_fault && item.refusal.empty()) {
        item.refusal = why;
      } else if (may_be_its_fault && is_lasting(outcome.at("error"))) {
        tally_.dropped("refused", why);
        continue;
      } else {
        // The index takes nothing now, so the document may well be sound.
        obstacle = why;
        item.refusal.clear();
      }
      again.push_back(std::move(item));
    }
    waiting_.erase(waiting_.begin(), waiting_.begin() + static_cast<std::ptrdiff_t>(count));
    waiting_.insert(waiting_.end(), again.begin(), again.end());
    if (!obstacle.empty()) throw std::runtime_error{client_.url() + " answered " + obstacle};
  }

  Tally& tally_;
  prometheus::Counter& wrapped_;
  std::string document_type_;
  log_lines::Pattern pattern_;
  http_client::Client client_;
  std::string run_ = random_id();
  std::uint64_t sequence_ = 0;
  std::vector<Item> waiting_;
  std::size_t size_ = 0;
  SteadyTime sent_;
  std::atomic<bool> hurried_ = false;
};

}  // namespace

MakeOutput read_elasticsearch_output(Section& section) {
  IndexSettings settings{.server = {.url = section.text("url")},
                         .index = section.pattern("index", "$(0)-%Y.%m.%d"),
                         .document_type = section.text("document_type")};
  http_client::Settings& server = settings.server;
  if (server.url.empty()) server = elastic::Settings::read(section.config()).wins_server;
  if (const std::string file = section.text("ca_file"); !file.empty()) server.ca_file = file;
  const std::string user = section.text("user");
  const std::string password = section.config().text(section.key("password"));
  const std::string api_key = section.text("api_key");
  if (!user.empty() || !api_key.empty()) {
    server.user = user;
    server.password = password;
    server.headers.clear();
    if (!api_key.empty()) server.headers.emplace_back("Authorization", "ApiKey " + api_key);
  }
  section.check_server("url", server);
  return
      [settings](Loop&, Tally& tally) { return std::make_unique<Elasticsearch>(settings, tally); };
}

}  // namespace crosstalk::logger
