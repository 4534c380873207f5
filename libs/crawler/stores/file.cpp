#include <unistd.h>

#include <cstdio>
#include <filesystem>
#include <system_error>

#include "crawler/store.hpp"
#include "daemon/file.hpp"

namespace crosstalk::crawler {
namespace {

namespace fs = std::filesystem;

// Readers see the last crawl's output until this one's is complete.
class FileStore : public Store {
 public:
  explicit FileStore(const StoreSpec& spec)
      : path_{spec.require(spec.is_written ? "filestore.outputfilename"
                                           : "filestore.inputfilename")} {
    std::error_code absent;
    if (spec.is_written && fs::equivalent(path_, spec.get("filestore.inputfilename"), absent)) {
      throw std::invalid_argument{"the output file would replace the list of domains."};
    }
  }

  ~FileStore() override {
    if (!draft_.empty()) unlink(draft_.c_str());
  }

  crawl::DomainList read() override { return crawl::read_domain_list(read_file(path_)); }

  void write(std::span<const crawl::Rows> domains) override {
    if (!file_) open();
    text_.clear();
    for (const crawl::Rows& rows : domains) crawl::append_output_lines(text_, rows);
    check(std::fwrite(text_.data(), 1, text_.size(), file_.get()) == text_.size());
  }

  void finish() override {
    if (!file_) open();
    check(std::fflush(file_.get()) == 0);
    if (draft_.empty()) return;
    check(fsync(fileno(file_.get())) == 0 && std::rename(draft_.c_str(), path_.c_str()) == 0);
  }

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void open() {
    const fs::file_status old = fs::status(path_);
    if (!fs::is_other(old)) {  // A pipe or a device must not be replaced.
      path_ = fs::weakly_canonical(fs::absolute(path_));
      fs::create_directories(fs::path{path_}.parent_path());
      draft_ = path_ + ".partial";
      unlink(draft_.c_str());
    }
    file_.reset(draft_.empty() ? std::fopen(path_.c_str(), "we")
                               : std::fopen(draft_.c_str(), "wxe"));
    check(file_ != nullptr);
    if (fs::is_regular_file(old)) fs::permissions(draft_, old.permissions());
  }

  void check(bool succeeded) const {
    if (!succeeded)
      throw std::system_error{errno, std::generic_category(), "Cannot write " + path_};
  }

  std::string path_;
  std::string draft_;
  std::unique_ptr<std::FILE, Close> file_;
  std::string text_;
};

const StoreKind kind = StoreKind::of<FileStore>("file");

}  // namespace
}  // namespace crosstalk::crawler
