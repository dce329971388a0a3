#include "model/mapped_file.h"

#include <fcntl.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/hash.h"

namespace discern::model {

Result<MappedFile> MappedFile::Open(const Path& path) {
  const auto failure = [&path] {
    return Fail(errno == ENOENT ? ErrorCode::kNotFound : ErrorCode::kIo, "cannot read {}: {}",
                path.string(), std::generic_category().message(errno));
  };
  Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file || fstat(file.get(), &status) != 0) return failure();
  MappedFile mapped;
  mapped.size_ = static_cast<size_t>(status.st_size);
  std::error_code ignored;
  const auto written = std::filesystem::last_write_time(path, ignored).time_since_epoch().count();
  mapped.version_ =
      fmt::format("inode {} written {} changed {}\n", status.st_ino, written, status.st_ctime);
  if (mapped.size_ == 0) return mapped;
  void* address = mmap(nullptr, mapped.size_, PROT_READ, MAP_PRIVATE, file.get(), 0);
  if (address == MAP_FAILED) return failure();
  mapped.mapping_.reset(static_cast<char*>(address),
                        [size = mapped.size_](char* start) { munmap(start, size); });
  mapped.file_ = std::make_shared<const Descriptor>(std::move(file));
  return mapped;
}

std::string MappedFile::Sha256() const {
  constexpr size_t kBlock = 4 * kMiB;
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hash(EVP_MD_CTX_new(),
                                                                     EVP_MD_CTX_free);
  EVP_DigestInit(hash.get(), EVP_sha256());
  for (size_t at = 0; at < size_; at += kBlock) {
    const std::string_view block = bytes().substr(at, kBlock);
    EVP_DigestUpdate(hash.get(), block.data(), block.size());
    Release(block);
  }
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  EVP_DigestFinal(hash.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr);
  return ToHex(digest);
}

bool MappedFile::Copy(std::string_view part, void* out) const {
  return file_ && pread(file_->get(), out, part.size(), part.data() - mapping_.get()) ==
                      static_cast<ssize_t>(part.size());
}

void MappedFile::Release(std::string_view part) const {
  if (!mapping_) return;
  const auto offset = static_cast<size_t>(part.data() - mapping_.get());
  const size_t into_page = offset % static_cast<size_t>(getpagesize());
  madvise(mapping_.get() + offset - into_page, part.size() + into_page, MADV_DONTNEED);
}

}  // namespace discern::model
