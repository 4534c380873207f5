#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "adstxt/file.hpp"
#include "core/time.hpp"

// Records as the stores are given them.
namespace crosstalk::crawl {

// The records of one domain, which are written whole or not at all.
struct Rows {
  std::string_view source;  // The host as listed.
  WallTime fetched_at;
  std::span<const adstxt::Record> records;
};

// Appends "2017-8-15 15:08:16,www.example.com,seller.example,123,DIRECT,\n" for each record.
void append_output_lines(std::string& output, const Rows& rows);

// "2017-08-15 15:08:16".
std::string sql_date(WallTime time);

// 2017-01-01 is 6211.
std::int64_t day_number(WallTime time);

}  // namespace crosstalk::crawl
