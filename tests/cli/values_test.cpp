#include <gmock/gmock.h>

#include "interfaces/cli/array.h"
#include "interfaces/cli/numpy.h"
#include "lockstep/error.h"

namespace lockstep::cli {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

std::string bytesOf(std::string_view value) {
  const std::vector<std::byte> bytes = parseValue(value).bytes;
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

std::string numpyFile(char version, const std::string& header, const std::string& data) {
  return "\x93NUMPY"s + version + '\0' + static_cast<char>(header.size()) +
         std::string(version == 1 ? 1 : 3, '\0') + header + data;
}

Array zeros(std::string_view type) {
  Array array = parseArrayType(type);
  array.bytes.resize(sizeInBytes(array.type, array.shape));
  return array;
}

TEST(Value, HasTheBitsOfItsType) {
  EXPECT_EQ(bytesOf("i8=-128"), "\x80");
  EXPECT_EQ(bytesOf("u16=0xBEEF"), "\xEF\xBE");
  EXPECT_EQ(bytesOf("f16=-2"), "\x00\xC0"s);
  EXPECT_EQ(bytesOf("f32=2.5"), "\x00\x00\x20\x40"s);
  EXPECT_EQ(bytesOf("f32=-inf"), "\x00\x00\x80\xFF"s);
  EXPECT_EQ(bytesOf("bool=true"), "\x01");
}

TEST(Value, IsPaddedLikeAStructure) { EXPECT_EQ(bytesOf("u8=1,u16=2,u8=3"), "\1\0\2\0\3\0"s); }

TEST(Value, MustFitItsType) {
  for (const char* text : {"i8=128", "u8=-1", "u64=18446744073709551616", "i32=1.5", "i32=",
                           "i32=--1", "f32=1e39", "f16=70000", "f32=1x", "bool=2", "int=1"}) {
    EXPECT_THROW(parseValue(text), Error) << text;
  }
  for (const char* text : {"u32[]", "u32[-1]", "u32[4", "u32[4294967296,4294967296]"}) {
    EXPECT_THROW(parseArrayType(text), Error) << text;
  }
}

TEST(Numpy, ReadsEveryVersion) {
  for (const char version : {1, 2, 3}) {
    const std::string header = "{'descr': '<i2', 'fortran_order': False, 'shape': (2,), }\n";
    EXPECT_EQ(summarize(decodeNumpy(numpyFile(version, header, "\1\0\xFF\xFF"s))), "i16[2] = 1 -1");
  }
}

TEST(Numpy, ReadsBigEndianColumns) {
  const std::string header = R"({"shape": (2, 3), "fortran_order": True, "descr": ">u2"})";
  EXPECT_EQ(summarize(decodeNumpy(numpyFile(1, header, "\0\1\0\4\0\2\0\5\0\3\0\6"s))),
            "u16[2,3] = 1 2 3 4 5 6");
}

TEST(Numpy, SwapsThePartsOfAComplexNumberSeparately) {
  const std::string header = "{'descr': '>c8', 'fortran_order': False, 'shape': (), }";
  EXPECT_EQ(summarize(decodeNumpy(numpyFile(1, header, "\x3F\x80\0\0\x40\0\0\0"s))),
            "c64[] = (1,2)");
}

TEST(Numpy, WritesAnAlignedVersion1File) {
  std::string header = "{'descr': '<u4', 'fortran_order': False, 'shape': (2,), }";
  header.resize(117, ' ');
  EXPECT_EQ(encodeNumpy(zeros("u32[2]")), numpyFile(1, header + '\n', std::string(8, '\0')));
}

TEST(Numpy, RefusesWhatItCannotRead) {
  const std::string whole = encodeNumpy(zeros("f64[2,2]"));
  for (size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THROW(decodeNumpy(whole.substr(0, size)), Error) << size;
  }
  const auto withType = [](const std::string& type) {
    return [=] {
      decodeNumpy(numpyFile(1, "{'descr': " + type + ", 'fortran_order': False, 'shape': ()}", ""));
    };
  };
  EXPECT_THAT(withType("'|O'"), ThrowsMessage<Error>(HasSubstr("'|O' are not supported")));
  EXPECT_THAT(withType("[('x', '<f4')]"), ThrowsMessage<Error>(HasSubstr("structured")));
}

}  // namespace
}  // namespace lockstep::cli
