#include "adstxt/accounts.hpp"

namespace crosstalk::adstxt {
namespace {

void write_name(std::string& name, std::string_view system, std::string_view account) {
  name.resize(system.size() + 1 + account.size());
  name[system.copy(name.data(), system.size())] = ' ';
  account.copy(name.data() + system.size() + 1, account.size());
}

}  // namespace

std::string Accounts::name_of(std::string_view system, std::string_view account) {
  std::string name;
  write_name(name, system, account);
  return name;
}

std::optional<AccountNumber> Accounts::find(const HashedName& name) const {
  const Node* node = table_.find(name);
  return node == nullptr ? std::nullopt : std::optional{node->value};
}

AccountNumber Accounts::number_of(std::string_view system, std::string_view account) {
  write_name(scratch_, system, account);
  return number_of({scratch_});
}

std::vector<AccountNumber> Accounts::numbers_of(std::span<const Record> records) {
  constexpr std::size_t lookahead = 8;
  std::size_t size = 0;
  for (const Record& record : records) size += record.system.size() + 1 + record.account.size();
  std::string texts(size, ' ');
  char* end = texts.data();
  for (const Record& record : records) {
    end = std::ranges::copy(record.account, std::ranges::copy(record.system, end).out + 1).out;
  }
  std::vector<HashedName> names;
  names.reserve(records.size());
  for (const char* start = texts.data(); const Record& record : records) {
    prefetch(names.emplace_back(
        std::string_view{start, record.system.size() + 1 + record.account.size()}));
    start += names.back().text.size();
  }
  std::vector<AccountNumber> numbers(names.size());
  for (std::size_t at = 0; at < names.size(); ++at) {
    if (at + lookahead < names.size()) table_.prefetch_node(names[at + lookahead]);
    numbers[at] = number_of(names[at]);
  }
  return numbers;
}

AccountNumber Accounts::number_of(const HashedName& name) {
  if (const auto known = find(name)) return *known;
  if (unused_.empty()) {
    unused_.push_back(static_cast<AccountNumber>(nodes_.size()));
    nodes_.push_back(nullptr);
    holders_.push_back(0);
  }
  const AccountNumber number = unused_.back();
  unused_.pop_back();
  enter(number, name.text);
  return fresh_.emplace_back(number);
}

void Accounts::settle() {
  for (const AccountNumber number : std::exchange(fresh_, {})) {
    if (holders_[number] == 0) forget(number);
  }
}

void Accounts::hold(const PackedRecords& records) {
  for (std::size_t at = 0; at < records.size(); ++at) ++holders_.at(account_in(records[at]));
}

void Accounts::release(const PackedRecords& records) {
  for (std::size_t at = 0; at < records.size(); ++at) {
    const AccountNumber number = account_in(records[at]);
    if (--holders_[number] == 0) forget(number);
  }
}

void Accounts::expect(std::size_t count) {
  table_.reserve(count);
  nodes_.resize(count);
  holders_.resize(count);
}

void Accounts::restore(AccountNumber number, std::string_view name) {
  if (holders_.at(number) > 0) enter(number, name);
}

bool Accounts::finish_restoring() {
  for (auto number = static_cast<AccountNumber>(nodes_.size()); number-- > 0;) {
    if (nodes_[number] != nullptr) continue;
    if (holders_[number] > 0) return false;
    unused_.push_back(number);
  }
  return true;
}

void Accounts::enter(AccountNumber number, std::string_view name) {
  Node* node = nodes_[number] = Node::make(arena_, name);
  node->value = number;
  table_.put(node);
}

void Accounts::forget(AccountNumber number) {
  Node* node = table_.take(name(number));
  nodes_[number] = nullptr;
  // A reader may still have the number, which must not come to mean another account meanwhile.
  grace_.retire([this, node] {
    unused_.push_back(node->value);
    Node::destroy(arena_, node);
  });
}

}  // namespace crosstalk::adstxt
