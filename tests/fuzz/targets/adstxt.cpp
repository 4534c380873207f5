#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <set>
#include <tuple>

#include "../plain_json.hpp"
#include "../target.hpp"
#include "adstxt/declarations.hpp"
#include "adstxt/host.hpp"
#include "adstxt/judge.hpp"
#include "adstxt/request.hpp"
#include "core/text.hpp"
#include "core/utf16.hpp"
#include "crawl/domain_list.hpp"
#include "crawl/listing.hpp"
#include "crawl/sellers_reader.hpp"
#include "csv/sheet.hpp"

namespace crosstalk::fuzz {
namespace {

using namespace adstxt;

bool same_records(const File& a, const File& b) {
  const auto members = [](const Record& record) {
    return std::tie(record.system, record.account, record.relationship, record.certification);
  };
  return std::ranges::equal(a.records, b.records, {}, members, members);
}

void check_ads_txt(std::string_view text) {
  const File file = parse(text, {.report_repeats = true});
  std::set<std::string> lines;
  std::string rewritten;
  for (const Record& record : file.records) {
    require(is_domain(record.system) && record.system == lower_case(record.system),
            "a system is a domain in lower case");
    const std::string line =
        fmt::format("{},{},{}", record.system, record.account, name_of(record.relationship));
    require(lines.insert(line).second, "records are distinct");
    rewritten += fmt::format("{},{}\n", line, record.certification);
  }
  require(same_records(parse(rewritten), file), "records read back");

  const Declarations declared = Declarations::of(file, {Kind::ads_txt, "example.com"});
  const std::string packed = PackedDeclarations::pack(declared);
  const PackedDeclarations unpacked{packed};
  require(unpacked.owner() == declared.owner, "the owner is kept");
  for (const std::string& host : declared.subdomains) {
    require(unpacked.has_subdomain(host) && is_within(host, "example.com"), "a subdomain is one");
  }

  // A tab at the start of each line keeps the quick path for tidy lines from reading it.
  if (has_utf16_mark(text)) return;
  const std::string untidy =
      '\t' +
      absl::StrReplaceAll(std::string{text}, {{"\r\n", "\n\t"}, {"\r", "\n\t"}, {"\n", "\n\t"}});
  const File slow = parse(untidy, {.report_repeats = true});
  require(same_records(slow, file) && slow.problem_count == file.problem_count &&
              slow.usable == file.usable,
          "the quick path agrees with the general rules");
}

std::optional<SellerList> sellers_in(std::string_view text, std::size_t step) {
  crawl::SellersReader reader;
  for (std::size_t at = 0; at < text.size(); at += step) reader.read(text.substr(at, step));
  return reader.finish();
}

void check_sellers(std::string_view text) {
  const auto list = sellers_in(text, text.size());
  const auto pieced = sellers_in(text, 3);
  require(list ? pieced && pieced->bytes() == list->bytes() : !pieced, "HTTP may cut anywhere");
  if (!list) return;
  const SellerIndex index{*list};
  // The reader does not unescape the name "sellers".
  const auto reference = has(text, "\\u00") ? std::nullopt : PlainJson::parse(text);
  if (!reference || (*reference)["sellers"].kind != PlainJson::Kind::list) return;
  for (const PlainJson& entry : (*reference)["sellers"].items) {
    const std::string_view id = trim(entry["seller_id"].text);
    if (entry["seller_id"].kind != PlainJson::Kind::text || id.empty() || id.size() > 255) continue;
    const auto seller = index.find(id);
    const int type = static_cast<int>(seller_type_of(entry["seller_type"].text));
    require(seller && (static_cast<int>(seller->type) & type) == type,
            "each seller that a strict parser reads is found, with its type");
  }
}

void check_stored_sellers(std::string_view bytes) {
  const auto size = attempt<std::out_of_range>(
      [&] { return SellerIndex{SellerList{std::string{bytes}}}.size(); });
  require(size.value_or(0) <= bytes.size() / 3, "each stored seller has a header");
}

// Holds example.com's ads.txt, and the sellers.json of the one system in it.
struct SmallIndex : Index {
  SmallIndex() {
    const Fetch fetch{.outcome = Outcome::fetched, .confirmed_at = today};
    const RecordCode code = code_of(accounts().number_of("ssp.com", "1"), Relationship::direct);
    set_file({Kind::ads_txt, "example.com"}, fetch, PackedRecords::pack({&code, 1}), "");
    SellerList sellers;
    sellers.add({.id = "1", .type = SellerType::publisher, .domain = "example.com"});
    set_sellers({Kind::sellers_json, "ssp.com"}, fetch, std::move(sellers));
    settle();
  }
};

// Questions and bid requests, with their supply chains.
void check_questions(std::string_view json) {
  static const SmallIndex index;
  static const Policy policy{.app_stores = {"play.google.com", "apple.com"}};
  const Judge judge{index, policy, today};
  const auto answers = attempt<BadQuestion>([&] {
    return Questions{{{"ssp", "ssp.com"}}}.answer(json, {}, [&](const Question& question) {
      Answer answer = judge.answer(question);
      require(answer.verdict != Verdict::authorised || answer.source.name == "example.com",
              "only a file that lists a seller authorises it");
      return answer;
    });
  });
  require(!answers || PlainJson::parse(*answers), "answers are JSON, whatever was asked");
}

void require_host(const std::string& host) {
  require(host.empty() || (host_of(host) == host && is_ascii(host) && host.size() <= 253),
          "a host has one spelling");
}

void check_url(std::string_view url) {
  const std::string host = host_of(url);
  require_host(host);
  require(root_of(host).empty() || is_within(host, root_of(host)), "a host lies within its root");
  const std::string developer = developer_host_of(url);
  require(developer.empty() || is_within(host, developer), "a developer's host is the URL's");
  require(listing_name_of(url).empty() == host.empty(), "a listing has a name if it has a host");
}

void check_listing(std::string_view html) {
  if (const auto app = crawl::read_listing(html)) require_host(app->developer_host);
}

void check_domain_list(std::string_view bytes) {
  const auto list = attempt<csv::Unreadable>([&] { return crawl::read_domain_list(bytes); });
  if (!list) return;
  std::string plain = "domain\nexample.com\n";
  for (const std::string& host : list->hosts) plain += host + '\n';
  require(crawl::read_domain_list(plain).hosts.size() == list->hosts.size() + 1, "hosts read back");
}

}  // namespace

Target adstxt_target() {
  return {{'a', check_ads_txt},    {'s', check_sellers}, {'S', check_stored_sellers},
          {'q', check_questions},  {'u', check_url},     {'l', check_listing},
          {'d', check_domain_list}};
}

}  // namespace crosstalk::fuzz
