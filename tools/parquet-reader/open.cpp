#include "open.hpp"

#include <arrow/io/file.h>
#include <arrow/util/endian.h>
#include <arrow/util/ubsan.h>
#include <parquet/file_reader.h>

#include "footer.hpp"

namespace crosstalk::uploads {
namespace {

constexpr std::string_view mark = "PAR1";
constexpr std::int64_t tail_size = 8;  // The footer's size, and the mark again.
constexpr std::int64_t footer_size_max = 512 << 20;

std::string read_at(arrow::io::ReadableFile& file, std::int64_t position, std::int64_t size) {
  std::string bytes(size, '\0');
  const arrow::Result<std::int64_t> read = file.ReadAt(position, size, bytes.data());
  if (!read.ok()) throw Unfinished{"It cannot be read: " + read.status().ToString()};
  bytes.resize(*read);
  return bytes;
}

std::string read_footer(arrow::io::ReadableFile& file) {
  const std::string head = read_at(file, 0, std::ssize(mark));
  if (head == "PARE") throw std::runtime_error{"It is encrypted."};
  // Some copying tools make room for the whole file first, which reads as zeros.
  if (!mark.starts_with(head) && head != std::string(mark.size(), '\0')) {
    throw std::runtime_error{"It is not a Parquet file: it does not begin with PAR1."};
  }
  const std::int64_t end = file.GetSize().ValueOr(0) - tail_size;
  const std::string tail = end > 0 && head == mark ? read_at(file, end, tail_size) : "";
  if (std::ssize(tail) != tail_size || !tail.ends_with(mark)) {
    throw Unfinished{"It has no Parquet footer, so it was cut short or is still being copied."};
  }
  const std::int64_t size = arrow::bit_util::FromLittleEndian(
      arrow::util::SafeLoadAs<std::uint32_t>(reinterpret_cast<const std::uint8_t*>(tail.data())));
  if (size > std::min(end, footer_size_max)) {
    throw std::runtime_error{"Its footer is damaged, or is over 512 MB."};
  }
  return read_at(file, end - size, size);
}

}  // namespace

std::unique_ptr<parquet::ParquetFileReader> open_column(const std::string& path,
                                                        const std::string& column) {
  const auto file = arrow::io::ReadableFile::Open(path);
  if (!file.ok()) throw Unfinished{"It cannot be opened: " + file.status().ToString()};
  const std::optional<std::string> footer = narrow_footer(read_footer(**file), column);
  if (!footer) throw std::runtime_error{"It has no column " + column + "."};

  parquet::ReaderProperties properties;
  properties.enable_buffered_stream();
  properties.set_buffer_size(256 << 10);
  properties.set_page_checksum_verification(true);
  const std::int64_t size = std::ssize(*footer);
  return parquet::ParquetFileReader::Open(
      *file, properties, parquet::FileMetaData::Make(footer->data(), size, properties));
}

}  // namespace crosstalk::uploads
