#include "isa/images/image.h"

#include <gmock/gmock.h>
#include <lz4.h>
#include <zstd.h>

#include <cstring>

namespace lockstep::isa {
namespace {

using testing::ElementsAre;

enum Flags : uint64_t { kPlain = 0, kLz4 = 0x2000, kZstd = 0x8000 };

template <class Value>
void put(std::string& bytes, size_t offset, Value value) {
  std::memcpy(bytes.data() + offset, &value, sizeof value);
}

std::string compress(const std::string& text, Flags flags) {
  if (flags == kPlain) return text;
  std::string packed(1024, '\0');
  packed.resize(flags == kZstd
                    ? ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1)
                    : LZ4_compress_default(text.data(), packed.data(), text.size(), packed.size()));
  return packed;
}

std::string ptxEntry(const std::string& text, uint32_t architecture, Flags flags = kPlain) {
  const std::string payload = compress(text, flags);
  std::string header(80, '\0');
  put<uint16_t>(header, 0, 1);
  put<uint32_t>(header, 4, header.size());
  put<uint64_t>(header, 8, payload.size() + 3);
  put<uint32_t>(header, 16, payload.size());
  put<uint32_t>(header, 28, architecture);
  put<uint64_t>(header, 40, flags);
  put<uint64_t>(header, 56, text.size());
  return header + payload + std::string(3, '\0');
}

std::string fatBinary(const std::string& entries) {
  std::string header(16, '\0');
  put<uint32_t>(header, 0, 0xba55ed50);
  put<uint16_t>(header, 6, header.size());
  put<uint64_t>(header, 8, entries.size());
  return header + entries;
}

TEST(Image, ReadsEachCompression) {
  for (const Flags flags : {kPlain, kLz4, kZstd}) {
    EXPECT_THAT(extractCodeAt(fatBinary(ptxEntry("some text", 75, flags)).data(), nullptr).files,
                ElementsAre("some text"));
  }
}

TEST(Image, TakesTheNewestCodeThatTheTargetCanRun) {
  const std::string image = fatBinary(ptxEntry("80", 80) + ptxEntry("75", 75) + ptxEntry("90", 90));
  EXPECT_THAT(extractCode(image, findTarget("sm_86")).files, ElementsAre("80"));
  EXPECT_THAT(extractCode(image, findTarget("sm_61")).files, ElementsAre("75"));
  EXPECT_THAT(extractCode(image, nullptr).files, ElementsAre("75"));
}

TEST(Image, EveryTruncationIsAnError) {
  const std::string image = fatBinary(ptxEntry("some text", 75, kZstd));
  for (size_t size = 4; size < image.size(); ++size) {
    EXPECT_THROW(extractCode(image.substr(0, size), nullptr), Error) << size;
  }
}

std::string bundleFor(const std::string& target) {
  std::string bundle = "__CLANG_OFFLOAD_BUNDLE__" + std::string(32, '\0') + target + "code";
  put<uint64_t>(bundle, 24, 1);
  put<uint64_t>(bundle, 32, bundle.size() - 4);
  put<uint64_t>(bundle, 40, 4);
  put<uint64_t>(bundle, 48, target.size());
  return bundle;
}

TEST(Image, AnOffloadBundleMustHoldCodeForOurTarget) {
  EXPECT_EQ(
      extractCodeAt(bundleFor("hipv4-amdgcn-amd-amdhsa--gfx1100").data(), nullptr).files.at(0),
      "code");
  EXPECT_THROW(extractCode(bundleFor("hipv4-amdgcn-amd-amdhsa--gfx90a"), nullptr), Error);
}

TEST(Image, JoinedFilesComeApartAgain) {
  const std::vector<std::string> files{"first\n", "second"};
  EXPECT_EQ(extractCodeAt(joinPtx(files).c_str(), nullptr).files, files);
}

}  // namespace
}  // namespace lockstep::isa
