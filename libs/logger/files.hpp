#pragma once

#include <map>
#include <optional>
#include <string>

#include "log_files/journal.hpp"
#include "log_lines/pattern.hpp"
#include "logger/output.hpp"

namespace crosstalk::logger {

class Section;

enum class Format { line, monitor };
// Patterns by channel. That of "" takes the channels that no other names.
using PathRules = std::map<std::string, std::string>;

struct FileSettings {
  log_files::Path folder;
  PathRules paths;
  log_lines::Rotation rotation;
  Format format = Format::line;
  std::optional<log_files::Codec> codec;  // Else by each pattern's extension.
  int level = 0;
  Duration retention{};  // Zero is for ever.

  // All but `retention`.
  static FileSettings read(Section& section, PathRules paths, const log_files::Path& folder);
};

// Rotating files, which hold each record from Kafka exactly once.
class Files : public Output, private PositionStore {
 public:
  Files(const FileSettings& settings, Tally& tally);

  void write(const Record& record) override;
  void flush() override;
  // Leaves a flush the rest of the second.
  Duration flush_interval() const override { return 800ms; }
  bool full() const override { return from_kafka_.full() || from_others_.full(); }
  PositionStore* position_store() override { return this; }

 protected:
  log_files::Journal& journal() { return journal_; }
  // Called at each flush, when files may have been closed.
  virtual void dispose_of_closed(WallTime now);

 private:
  struct Rule {
    log_lines::Pattern pattern;
    log_files::Codec codec;
  };

  std::string crew() override { return journal_.crew(); }
  log_lines::Positions rewind() override;
  bool commit(const log_lines::Moves& moves) override;

  FileSettings settings_;
  Tally& tally_;
  prometheus::Counter& placeholders_;
  std::map<std::string, Rule, std::less<>> rules_;
  log_files::Journal journal_;
  log_files::Compressor compressor_;
  // Apart, since the first can be refused and read again.
  log_files::Batch from_kafka_;
  log_files::Batch from_others_;
  log_files::Batch::Target target_;
  std::string line_;
  WallTime closing_due_;
  WallTime disposal_due_;
};

MakeOutput files(FileSettings settings);
MakeOutput read_files(Section& section, PathRules paths, Format format = Format::line);
// From `path`, `paths` or both.
PathRules read_path_rules(Section& section);

}  // namespace crosstalk::logger
