#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "core/time.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace crosstalk::adstxt {

// An SQLite file and the statements of queries/directory.sql, for one thread at a time. Failures
// throw std::runtime_error with the file's name.
class Database {
 public:
  // A statement under way. What it gives is valid until next(), and its arguments must outlive it.
  class Rows {
   public:
    Rows(const Database& database, sqlite3_stmt* statement);

    bool next();
    std::int64_t number(int column) const;
    WallTime time(int column) const { return from_epoch_ms(number(column)); }
    std::string_view bytes(int column) const;

   private:
    friend Database;

    void bind(int place, std::int64_t number);
    void bind(int place, std::string_view bytes);
    void bind(int place, WallTime time) { bind(place, epoch_ms(time)); }
    template <typename Number>
      requires std::is_enum_v<Number> || std::is_integral_v<Number>
    void bind(int place, Number number) {
      bind(place, static_cast<std::int64_t>(number));
    }

    const Database& database_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  };

  Database(std::filesystem::path file, bool writable);

  Rows query(std::string_view name, const auto&... arguments) {
    Rows rows{*this, prepared(name)};
    [[maybe_unused]] int place = 0;
    (rows.bind(++place, arguments), ...);
    return rows;
  }
  // Gives the number of rows that it changed.
  std::size_t run(std::string_view name, const auto&... arguments) {
    query(name, arguments...).next();
    return changes();
  }
  void run_script(std::string_view sql);
  void transaction(const std::function<void()>& work);

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  sqlite3_stmt* prepared(std::string_view name);
  std::size_t changes() const;
  void check(int status) const;

  std::filesystem::path file_;
  std::shared_ptr<sqlite3> connection_;
  std::map<std::string, std::shared_ptr<sqlite3_stmt>, std::less<>> statements_;
};

}  // namespace crosstalk::adstxt
