#include "elastic/reply.hpp"

#include <fmt/format.h>

#include "api/parse.hpp"
#include "core/text.hpp"

namespace crosstalk::elastic {
namespace {

using api::Json;
using api::text_of;

constexpr std::size_t reason_size_max = 300;

// Says what is wrong if `read` misses a member, or finds one of another type.
template <typename Read>
auto expecting(std::string_view shape, Read read) {
  try {
    return read();
  } catch (const Json::exception& failure) {
    throw Unknown{fmt::format("not {}: {}", shape, failure.what())};
  } catch (const std::overflow_error&) {
    throw Unknown{"a sum is out of range"};
  }
}

std::int64_t count_in(const Json& object, const char* member) {
  return object.contains(member) ? object.at(member).get<std::int64_t>() : 0;
}

Json whole_reply(std::string_view text) {
  Json reply = api::parse(text).value_or(nullptr);
  if (reply.at("timed_out") != false) throw Unknown{"the search timed out"};
  if (reply.value("terminated_early", false) && reply.contains("aggregations")) {
    throw Unknown{"the search was ended early"};
  }
  const Json& shards = reply.at("_shards");
  const std::int64_t total = count_in(shards, "total");
  if (total == 0) throw Unknown{"there is no such index"};
  if (count_in(shards, "failed") > 0 || count_in(shards, "successful") < total) {
    throw Unknown{
        fmt::format("only {} of {} shards answered", count_in(shards, "successful"), total)};
  }
  const Json clusters = reply.value("_clusters", Json::object());
  if (count_in(clusters, "successful") < count_in(clusters, "total")) {
    throw Unknown{"a remote cluster did not answer in full"};
  }
  return reply;
}

Money checked(std::optional<Money> amount, const Json& written) {
  if (!amount || *amount < Money{}) {
    throw Unknown{text_of(written).substr(0, reason_size_max) + " is not an amount of spend"};
  }
  return *amount;
}

Money cpm_in(const Json& value) { return checked(Money::parse_cpm(text_of(value)), value); }

// As the ledger holds it. A number in a field of floats comes back as "7.0".
std::string id_in(const Json& key) {
  std::string id{trim(text_of(key))};
  if (!key.is_string() && id.ends_with(".0")) id.resize(id.size() - 2);
  return id.size() <= wins::id_size_max ? id : std::string{wins::other_id};
}

const Json& whole_buckets(const Json& parent, const char* name) {
  const Json& terms = parent.at(name);
  if (count_in(terms, "sum_other_doc_count") != 0) {
    throw Unknown{fmt::format("the reply is cut short. Raise the size of {} in the query", name)};
  }
  return terms.at("buckets");
}

}  // namespace

class Pages::Reader {
 public:
  explicit Reader(Pages& pages) : pages_{pages} {}

  void composite_bucket(const Json& bucket) {
    const Json& key = bucket.at("key");
    const std::string campaign = id_in(key.at("campaign"));
    pages_.saw_nameless_ |= campaign.empty();
    if (campaign.empty()) return;
    Creative creative{"", wins::ad_type_named(text_of(key, "adtype"))};
    for (const auto& [name, value] : key.items()) {
      if (name.starts_with("creative") && !value.is_null()) creative.id = id_in(value);
    }

    const Json& priced = bucket.at("priced");
    const std::int64_t unpriced = count_in(bucket, "doc_count") - count_in(priced, "doc_count");
    Money& sum = pages_.sums_[campaign][creative];
    if (count_in(priced, "doc_count") == 0) {
      pages_.unpriced_[{campaign, creative}] += unpriced;
      return;
    }
    const Money highest = cpm_in(priced.at("cpm").at("max"));
    pages_.precedent_.highest_price =
        std::max(pages_.precedent_.highest_price, std::optional{highest});
    sum += cpm_in(priced.at("cpm").at("sum")) + times(highest, unpriced);
  }

  // RTB4FREE's tree of campaigns, types and creatives.
  void campaigns(const Json& parent, const char* sum_name, const char* creatives_name) {
    const auto sum_of = [sum_name](const Json& at) { return cpm_in(at.at(sum_name).at("value")); };
    for (const Json& campaign : whole_buckets(parent, "campaignidagg")) {
      CreativeSums found;
      for (const Json& type : whole_buckets(campaign, "adtypeagg")) {
        for (const Json& creative : whole_buckets(type, creatives_name)) {
          found[{id_in(creative.at("key")), wins::ad_type_named(text_of(type, "key"))}] +=
              sum_of(creative);
        }
      }
      const Money rest = sum_of(campaign) - total_of(found);
      if (rest != Money{}) found[{}] += rest;
      for (const auto& [creative, amount] : found) {
        pages_.sums_[id_in(campaign.at("key"))][creative] += amount;
      }
    }
  }

  static Money times(Money price, std::int64_t count) {
    std::int64_t nanos = 0;
    if (__builtin_mul_overflow(price.nanos(), count, &nanos)) throw Unknown{"a sum is too large"};
    return Money::from_nanos(nanos);
  }

 private:
  Pages& pages_;
};

std::optional<std::string> Pages::add(std::string_view query, std::string_view reply_text) {
  return expecting("the reply that was expected", [&]() -> std::optional<std::string> {
    const Json reply = whole_reply(reply_text);
    const Json& found = reply.at("aggregations");
    Reader reader{*this};
    if (found.contains("spend")) {
      const Json& buckets = found.at("spend").at("buckets");
      if (buckets.empty()) return std::nullopt;
      for (const Json& bucket : buckets) reader.composite_bucket(bucket);
      Json next = api::parse(query).value_or(nullptr);
      Json& after = next.at("aggs").at("spend").at("composite")["after"];
      const Json last = found.at("spend").value("after_key", buckets.back().at("key"));
      if (std::exchange(after, last) == last) throw Unknown{"the server repeats a page"};
      return api::dump(next);
    }

    if (found.contains("dailyagg")) {
      for (const Json& period : found.at("dailyagg").at("buckets")) {
        reader.campaigns(period, "priceagg", "creativeagg");
      }
    } else {
      reader.campaigns(found, "costagg", "creativeidagg");
    }
    const Json& hits = reply.at("hits").value("total", Json(0));
    saw_nameless_ = (hits.is_object() ? hits.at("value") : hits) != 0;
    return std::nullopt;
  });
}

Sums Pages::sums() {
  // A field that the index lacks is no error to the server.
  precedent_.has_campaigns |= !sums_.empty();
  if (saw_nameless_ && !precedent_.has_campaigns) {
    throw Unknown{"no record has a campaign in the field that the query names"};
  }
  Sums all = sums_;
  for (const auto& [key, count] : unpriced_) {
    if (!precedent_.highest_price)
      throw Unknown{"no record has a price in the field that the query names"};
    all[key.first][key.second] += Reader::times(*precedent_.highest_price, count);
  }
  return all;
}

std::string fill(std::string query, const Placeholders& values) {
  for (const auto& [name, value] : std::initializer_list<std::pair<std::string, std::string>>{
           {"_NOWMINUS_", std::to_string(epoch_ms(values.from))},
           {"_NOW_", std::to_string(epoch_ms(values.until) - 1)},
           {"_INTERVAL_", values.until - values.from > 1h ? "1d" : "1h"},
           {"_PRICEMAX_", values.price_max.cpm_text()}}) {
    for (std::size_t at = 0; (at = query.find(name, at)) != std::string::npos;) {
      query.replace(at, name.size(), value);
    }
  }
  return query;
}

void check_status(int status, std::string_view body) {
  if (status == 200) return;
  if (status == 401 || status == 403) {
    throw Unknown{"access was refused. Check elk.user and elk.password, or elk.api_key"};
  }
  const Json reply = api::parse(body).value_or(nullptr);
  const Json::json_pointer cause{"/error/root_cause/0/reason"};
  const std::string reason = reply.contains(cause) ? ": " + text_of(reply.at(cause)) : "";
  throw Unknown{fmt::format("the status was {}{}", status, reason.substr(0, reason_size_max))};
}

std::optional<WallTime> read_last_log(std::string_view reply_text) {
  return expecting("the reply that was expected", [&]() -> std::optional<WallTime> {
    const Json reply = whole_reply(reply_text);
    const Json& hits = reply.at("hits").at("hits");
    if (hits.empty()) return std::nullopt;
    const auto time = parse_number(text_of(hits.at(0).at("sort").at(0)));
    if (!time || *time < 0) throw Unknown{"the newest record has no time"};
    return from_epoch_ms(*time);
  });
}

Reading read_simulation(std::string_view json, const budget::Periods& now) {
  const Json campaigns = api::parse(json).value_or(nullptr);
  if (!campaigns.is_array()) throw Unknown{"not a JSON array of campaigns"};
  const auto sums_of = [&campaigns](const char* member) {
    const auto amount_in = [member](const Json& holder) {
      const Json written = holder.value(member, Json(0));
      return checked(Money::parse(trim(text_of(written))), written);
    };
    Sums sums;
    for (const Json& campaign : campaigns) {
      CreativeSums& found = sums[id_in(campaign.at("id"))] = {};
      for (const Json& creative : campaign.value("creatives", Json::array())) {
        found[{id_in(creative.at("id")), wins::ad_type_named(text_of(creative, "adtype"))}] +=
            amount_in(creative);
      }
      found[{}] += amount_in(campaign) - total_of(found);
    }
    return sums;
  };
  return expecting("an array of campaigns", [&] {
    return Reading{now, sums_of("total_price"), sums_of("daily_price"), sums_of("hourly_price")};
  });
}

}  // namespace crosstalk::elastic
