// `adstxt parse` and `adstxt lint`, which read one file.
#include <fmt/format.h>

#include <algorithm>

#include "adstxt/declarations.hpp"
#include "adstxt/host.hpp"
#include "commands.hpp"
#include "context.hpp"
#include "core/text.hpp"
#include "csv/write.hpp"
#include "directory/describe.hpp"
#include "terminal.hpp"

namespace crosstalk::ctl {
namespace {

using namespace adstxt;

constexpr std::size_t quoted_size_max = 200;
constexpr std::string_view says_nothing =
    "The file has no valid record, placeholder or known variable, so crawlers ignore it.";

struct Finding {
  std::uint32_t line = 0;  // 0 for the file as a whole.
  bool is_error = false;
  std::string_view message;
  std::string text;
};

std::vector<Finding> findings_in(const File& file) {
  std::vector<Finding> findings;
  findings.reserve(file.problems.size());
  for (const auto& [line, fault, text] : file.problems) {
    findings.push_back({line, loses_line(fault), explain(fault), std::string{text}});
  }
  if (!file.usable) findings.push_back({0, true, says_nothing});
  return findings;
}

// As compilers write it, so that editors can jump to the line.
std::string text_of_finding(const std::string& path, const Finding& finding) {
  return fmt::format("{}{}: {}: {}\n", printable(path),
                     finding.line == 0 ? "" : fmt::format(":{}", finding.line),
                     finding.is_error ? "error" : "warning", finding.message);
}

Source source_of(const Context& context) {
  const std::string path = lower_case(context.text("FILE"));
  const bool of_apps = context.has("--apps") || path.ends_with(name_of(Kind::app_ads_txt));
  const Source source{of_apps ? Kind::app_ads_txt : Kind::ads_txt,
                      host_of(context.text("--domain"))};
  if (context.has("--domain") && source.name.empty()) {
    throw Stop{Exit::usage, "--domain takes a domain name."};
  }
  // A root's file is often served from there, after a redirect.
  const bool is_www = source.name == "www." + std::string{root_of(source.name)};
  return is_www ? Source{source.kind, source.name.substr(4)} : source;
}

Exit parse_file(Context& context) {
  const std::string path = context.text("FILE");
  const File file = parse_and_keep(read_input(path), {.problems_max = SIZE_MAX});
  const std::string format = context.has("--json") ? "json" : context.text("--format");
  if (format == "json") {
    fmt::print("{}\n", describe(file, source_of(context)));
  } else if (format == "csv") {
    fmt::print("system,account,relationship,certification\r\n");
    for (const Record& record : file.records) {
      fmt::print("{},{},{},{}\r\n", csv::text_cell(record.system), csv::text_cell(record.account),
                 name_of(record.relationship), csv::text_cell(record.certification));
    }
  } else {
    for (const Record& record : file.records) {
      fmt::print("{}\t{}\t{}\t{}\n", record.system, record.account, name_of(record.relationship),
                 record.certification);
    }
  }
  for (const Finding& finding : findings_in(file)) {
    fmt::print(stderr, "{}", text_of_finding(path, finding));
  }
  return Exit::ok;
}

Exit lint_file(Context& context) {
  const std::string path = context.text("FILE");
  const File file =
      parse_and_keep(read_input(path), {.problems_max = SIZE_MAX, .report_repeats = true});
  std::vector<Finding> findings = findings_in(file);
  std::vector<Ignored> ignored;
  Declarations::of(file, source_of(context), &ignored);
  for (const auto& [variable, why] : ignored) {
    findings.push_back(
        {variable.line, false, why, fmt::format("{}={}", variable.name, variable.value)});
  }
  std::ranges::sort(findings, {},
                    [](const Finding& each) { return std::pair{each.line, each.message}; });

  Json listed = Json::array();
  std::string text;
  for (const Finding& finding : findings) {
    const std::string quoted = finding.text.substr(0, quoted_size_max);
    listed.push_back({{"line", finding.line},
                      {"level", finding.is_error ? "error" : "warning"},
                      {"message", finding.message},
                      {"text", quoted}});
    text += text_of_finding(path, finding);
    if (!quoted.empty()) text += "    " + printable(quoted) + '\n';
  }
  const std::size_t errors = std::ranges::count_if(findings, &Finding::is_error);
  text += fmt::format("Records: {}. Errors: {}. Warnings: {}.\n", file.records.size(), errors,
                      findings.size() - errors);
  context.print({{"usable", file.usable}, {"records", file.records.size()}, {"findings", listed}},
                text);
  return errors == 0 ? Exit::ok : Exit::attention;
}

}  // namespace

Commands adstxt_commands() {
  const Option file{"FILE", "An ads.txt or app-ads.txt, or - for standard input", Option::file,
                    true};
  return {
      {"adstxt", "Read, crawl and ask about ads.txt files"},
      {"adstxt parse",
       "Print a file's distinct valid records",
       {file, {"--format", "Default: tsv", Option::value, false, {"tsv", "csv", "json"}}},
       parse_file},
      {"adstxt lint",
       "Show what is wrong with a file, line by line",
       {file,
        {"--domain", "Where it is published, to check its SUBDOMAIN lines"},
        {"--apps", "It is an app-ads.txt, whatever its name", Option::flag}},
       lint_file},
  };
}

}  // namespace crosstalk::ctl
