#include "column.hpp"

#include <fmt/core.h>
#include <parquet/column_page.h>
#include <parquet/column_reader.h>
#include <parquet/encoding.h>
#include <parquet/file_reader.h>
#include <parquet/schema.h>

#include <array>
#include <span>
#include <vector>

#include "open.hpp"

namespace crosstalk::uploads {
namespace {

using parquet::ByteArrayType;
using parquet::Encoding;

constexpr std::size_t value_size_max = 512 << 10;  // It has to fit a Kafka record.
constexpr std::size_t distinct_bytes_max = 512 << 20;
constexpr std::size_t entry_bytes = 80;
constexpr int batch_size = 2048;

class Totals {
 public:
  void add(const parquet::ByteArray& value, std::int64_t rows) {
    const auto [entry, is_new] =
        rows_.try_emplace(absl::string_view{reinterpret_cast<const char*>(value.ptr), value.len});
    entry->second += rows;
    if (!is_new) return;
    if (value.len > value_size_max) {
      throw std::runtime_error{fmt::format("A user agent is over {} kB.", value_size_max >> 10)};
    }
    bytes_ += value.len + entry_bytes;
    if (bytes_ > distinct_bytes_max) {
      throw std::runtime_error{fmt::format("Its distinct user agents take over {} MB. Split it.",
                                           distinct_bytes_max >> 20)};
    }
  }

  RowsByText take() { return std::move(rows_); }

 private:
  RowsByText rows_;
  std::size_t bytes_ = 0;
};

// Counts one row group's pages. Rows that refer to the dictionary are counted by their index, so
// that each of its texts is hashed once and not once a row.
class Chunk {
 public:
  Chunk(const parquet::ColumnDescriptor& column, Totals& totals)
      : column_{column}, totals_{totals} {}

  // Gives the number of rows, nulls included.
  std::int64_t count(parquet::PageReader& pages) {
    std::int64_t rows = 0;
    while (const std::shared_ptr<parquet::Page> page = pages.NextPage()) {
      if (page->type() == parquet::PageType::DICTIONARY_PAGE) {
        set_dictionary(static_cast<const parquet::DictionaryPage&>(*page));
      } else if (page->type() == parquet::PageType::DATA_PAGE ||
                 page->type() == parquet::PageType::DATA_PAGE_V2) {
        const auto& data = static_cast<const parquet::DataPage&>(*page);
        count_page(data);
        rows += data.num_values();
      }
    }
    for (std::size_t index = 0; index < words_.size(); ++index) {
      if (rows_by_index_[index] > 0) totals_.add(words_[index], rows_by_index_[index]);
    }
    return rows;
  }

 private:
  static void require(bool holds) {
    if (!holds) throw std::runtime_error{"A page of the column is damaged."};
  }

  void set_dictionary(const parquet::DictionaryPage& page) {
    require(!dictionary_ && page.num_values() >= 0 && page.num_values() <= page.size() / 4);
    const auto plain = parquet::MakeTypedDecoder<ByteArrayType>(Encoding::PLAIN, &column_);
    plain->SetData(page.num_values(), page.data(), page.size());
    dictionary_ = parquet::MakeDictDecoder<ByteArrayType>(&column_);
    dictionary_->SetDict(plain.get());
    const parquet::ByteArray* words = nullptr;
    std::int32_t size = 0;
    dictionary_->GetDictionary(&words, &size);
    words_ = {words, static_cast<std::size_t>(size)};
    rows_by_index_.resize(words_.size());
  }

  // Gives how many bytes the page's definition levels take, and how many rows are not null.
  std::pair<int, int> read_levels(const parquet::DataPage& page) const {
    if (page.type() == parquet::PageType::DATA_PAGE_V2) {
      const auto& v2 = static_cast<const parquet::DataPageV2&>(page);
      const std::int64_t size =
          std::int64_t{v2.definition_levels_byte_length()} + v2.repetition_levels_byte_length();
      require(size >= 0 && size <= page.size());
      if (column_.max_definition_level() == 0) return {size, page.num_values()};
      parquet::LevelDecoder levels;
      levels.SetDataV2(v2.definition_levels_byte_length(), column_.max_definition_level(),
                       page.num_values(), page.data() + v2.repetition_levels_byte_length());
      return {size, count_present(levels, page.num_values())};
    }
    if (column_.max_definition_level() == 0) return {0, page.num_values()};
    parquet::LevelDecoder levels;
    const int size =
        levels.SetData(static_cast<const parquet::DataPageV1&>(page).definition_level_encoding(),
                       column_.max_definition_level(), page.num_values(), page.data(), page.size());
    return {size, count_present(levels, page.num_values())};
  }

  int count_present(parquet::LevelDecoder& levels, int rows) const {
    const auto [present, seen] = levels.CountUpTo(column_.max_definition_level(), rows);
    require(seen == rows);
    return present;
  }

  void count_page(const parquet::DataPage& page) {
    const auto [levels_size, present] = read_levels(page);
    if (present == 0) return;
    const std::span values = std::span(page.data(), page.size()).subspan(levels_size);
    if (page.encoding() == Encoding::RLE_DICTIONARY ||
        page.encoding() == Encoding::PLAIN_DICTIONARY) {
      count_indexes(values, present);
    } else {
      count_texts(page.encoding(), values, present);
    }
  }

  void count_indexes(std::span<const std::uint8_t> bytes, int left) {
    require(dictionary_ != nullptr);
    dictionary_->SetData(left, bytes.data(), static_cast<int>(bytes.size()));
    const std::span rows{rows_by_index_};
    for (std::array<std::int32_t, batch_size> indexes; left > 0;) {
      const int decoded = dictionary_->DecodeIndices(std::min(left, batch_size), indexes.data());
      require(decoded > 0);
      for (const std::uint32_t index : std::span{indexes}.first(decoded)) {
        require(index < rows.size());
        ++rows[index];
      }
      left -= decoded;
    }
  }

  void count_texts(Encoding::type encoding, std::span<const std::uint8_t> bytes, int left) {
    const auto decoder = parquet::MakeTypedDecoder<ByteArrayType>(encoding, &column_);
    decoder->SetData(left, bytes.data(), static_cast<int>(bytes.size()));
    for (std::array<parquet::ByteArray, batch_size> texts; left > 0;) {
      const int decoded = decoder->Decode(texts.data(), std::min(left, batch_size));
      require(decoded > 0);
      for (const parquet::ByteArray& text : std::span{texts}.first(decoded)) totals_.add(text, 1);
      left -= decoded;
    }
  }

  const parquet::ColumnDescriptor& column_;
  Totals& totals_;
  std::unique_ptr<parquet::DictDecoder<ByteArrayType>> dictionary_;
  std::span<const parquet::ByteArray> words_;
  std::vector<std::int64_t> rows_by_index_;
};

}  // namespace

RowsByText count_column(const std::string& file, const std::string& column) {
  const auto reader = open_column(file, column);
  const parquet::FileMetaData& metadata = *reader->metadata();
  const parquet::ColumnDescriptor& descriptor = *metadata.schema()->Column(0);
  if (descriptor.logical_type()->is_null()) return {};
  if (descriptor.physical_type() != parquet::Type::BYTE_ARRAY ||
      descriptor.max_repetition_level() > 0) {
    throw std::runtime_error{fmt::format("Its column {} is not one text for each row.", column)};
  }

  Totals totals;
  for (int group = 0; group < metadata.num_row_groups(); ++group) {
    const auto row_group = reader->RowGroup(group);
    const std::int64_t rows = row_group->metadata()->num_rows();
    if (rows == 0) continue;
    if (Chunk{descriptor, totals}.count(*row_group->GetColumnPageReader(0)) != rows) {
      throw std::runtime_error{"The column has other rows than the footer says."};
    }
  }
  return totals.take();
}

}  // namespace crosstalk::uploads
