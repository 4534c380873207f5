#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "core/time.hpp"

namespace crosstalk::uploads {

struct Folders {
  std::filesystem::path uploads;
  std::filesystem::path processed;
  std::filesystem::path rejected;
};

struct Upload {
  std::string name;
  WallTime changed_at;  // Of its content or its attributes. Copying tools cannot set this back.
};

// The upload folder, which is this object's alone among all watchers, if is_ours(). Each call
// blocks, and throws with the path and the cause.
class Folder {
 public:
  // Makes the folders that are missing.
  explicit Folder(const Folders& folders);
  Folder(const Folder&) = delete;
  ~Folder();

  bool is_ours() const { return is_ours_; }
  // The plain files, without temporary ones.
  std::vector<Upload> list() const;
  bool is_unchanged(const Upload& upload) const;
  bool was_processed(const Upload& upload) const;

  void move_on(const Upload& upload) const;
  // Beside it goes NAME.reason.txt. Nothing is overwritten.
  void set_aside(const Upload& upload, std::string_view reason) const;

 private:
  const Folders& folders_;
  int descriptor_;
  bool is_ours_;
};

}  // namespace crosstalk::uploads
