// Bitcode grows by new attributes, and by new fields at the ends of records. LLVM's reader refuses
// both, so a newer rustc's bitcode is copied without them. Neither changes what the code means. A
// new instruction or type is left in, for the reader to refuse.
#include "compiler/rust/passes/newer_bitcode.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/LLVMBitCodes.h>
#include <llvm/Bitstream/BitstreamReader.h>
#include <llvm/Bitstream/BitstreamWriter.h>
#include <llvm/Config/llvm-config.h>

#include "support/error.h"

namespace lockstep::compiler::rust {
namespace {

using namespace llvm::bitc;
using Record = llvm::SmallVector<uint64_t, 32>;

/// What follows an attribute's tag.
enum Form : uint64_t { Flag, Number, Text = 3, TextPair, NoType, Type, Range, Ranges };

/// Those that calls depend on, and the hints that pay. One that changes its form is dropped.
bool isKept(uint64_t form, uint64_t kind) {
  switch (kind) {
    case ATTR_KIND_ALIGNMENT:
    case ATTR_KIND_DEREFERENCEABLE:
      return form == Number;
    case ATTR_KIND_BY_VAL:
    case ATTR_KIND_ELEMENTTYPE:
    case ATTR_KIND_STRUCT_RET:
      return form == Type;
    case ATTR_KIND_RANGE:
      return form == Range;
    case ATTR_KIND_ALWAYS_INLINE:
    case ATTR_KIND_COLD:
    case ATTR_KIND_INLINE_HINT:
    case ATTR_KIND_NO_ALIAS:
    case ATTR_KIND_NO_INLINE:
    case ATTR_KIND_NON_NULL:
    case ATTR_KIND_NO_RETURN:
    case ATTR_KIND_NOUNDEF:
    case ATTR_KIND_NO_UNWIND:
    case ATTR_KIND_READ_ONLY:
    case ATTR_KIND_S_EXT:
    case ATTR_KIND_Z_EXT:
      return form == Flag;
    default:
      return false;
  }
}

/// The number of words in the attribute that starts `words`.
size_t lengthOfAttribute(llvm::ArrayRef<uint64_t> words) {
  const auto at = [&](size_t index) { return index < words.size() ? words[index] : 0; };
  const auto pastText = [&](size_t index) {
    while (at(index) != 0) ++index;
    return index + 1;
  };
  const auto pastRange = [&](size_t index) {
    if (at(at(0) == Range ? 2 : 3) <= 64) return index + 2;
    return index + 1 + static_cast<uint32_t>(at(index)) + (at(index) >> 32);
  };
  switch (at(0)) {
    case Flag:
    case NoType:
      return 2;
    case Number:
    case Type:
      return 3;
    case Text:
      return pastText(1);
    case TextPair:
      return pastText(pastText(1));
    case Range:
      return pastRange(3);
    case Ranges: {
      size_t end = 4;
      for (uint64_t left = at(2); left != 0 && end < words.size(); --left) end = pastRange(end);
      return end;
    }
    default:
      fail("rustc's bitcode has an attribute of a form that lockstep does not know");
  }
}

/// False if nothing is left of the group.
bool filterAttributes(Record& group) {
  constexpr size_t kHeader = 2;
  if (group.size() <= kHeader) return false;
  Record kept(group.begin(), group.begin() + kHeader);
  for (llvm::ArrayRef<uint64_t> rest = llvm::ArrayRef(group).drop_front(kHeader);
       rest.size() >= 2;) {
    const llvm::ArrayRef<uint64_t> attribute = rest.take_front(lengthOfAttribute(rest));
    if (isKept(attribute[0], attribute[1])) kept.append(attribute.begin(), attribute.end());
    rest = rest.drop_front(attribute.size());
  }
  group = std::move(kept);
  return group.size() > kHeader;
}

/// As LLVM 22 writes them.
size_t mostFieldsOf(unsigned metadata) {
  switch (metadata) {
    case METADATA_BASIC_TYPE:
      return 9;
    case METADATA_COMPILE_UNIT:
      return 23;
    case METADATA_COMPOSITE_TYPE:
      return 26;
    case METADATA_DERIVED_TYPE:
      return 15;
    case METADATA_GLOBAL_VAR:
      return 13;
    case METADATA_LEXICAL_BLOCK:
      return 5;
    case METADATA_LOCAL_VAR:
      return 10;
    case METADATA_LOCATION:
      return 8;
    case METADATA_NAMESPACE:
      return 3;
    case METADATA_SUBPROGRAM:
      return 21;
    case METADATA_LEXICAL_BLOCK_FILE:
    case METADATA_SUBROUTINE_TYPE:
    case METADATA_TEMPLATE_TYPE:
      return 4;
    default:
      return SIZE_MAX;
  }
}

/// False for a record to leave out. Offsets would be wrong in the copy, and only speed up reading.
bool adapt(unsigned block, unsigned code, Record& record) {
  if (block == PARAMATTR_GROUP_BLOCK_ID) return filterAttributes(record);
  if (block == MODULE_BLOCK_ID) return code != MODULE_CODE_VSTOFFSET;
  if (block != METADATA_BLOCK_ID) return true;
  record.truncate(std::min(record.size(), mostFieldsOf(code)));
  return code != METADATA_INDEX && code != METADATA_INDEX_OFFSET;
}

class Copier {
 public:
  Copier(llvm::MemoryBufferRef from, llvm::SmallVectorImpl<char>& to) : in_(from), out_(to) {}

  void run() {
    out_.Emit(take(in_.Read(32)), 32);
    // The string table ends a module.
    while (copyBlock(take(in_.advance()).ID) != STRTAB_BLOCK_ID) {
    }
  }

 private:
  unsigned copyBlock(unsigned block) {
    if (block == BLOCKINFO_BLOCK_ID) {
      abbreviations_ = take(in_.ReadBlockInfoBlock()).value_or(llvm::BitstreamBlockInfo());
      in_.setBlockInfo(&abbreviations_);
    } else if (block == VALUE_SYMTAB_BLOCK_ID || block == GLOBALVAL_SUMMARY_BLOCK_ID) {
      check(in_.SkipBlock());
    } else {
      check(in_.EnterSubBlock(block));
      out_.EnterSubblock(block, 3);
      copyEntries(block);
      out_.ExitBlock();
    }
    return block;
  }

  void copyEntries(unsigned block) {
    for (;;) {
      const llvm::BitstreamEntry entry = take(in_.advance());
      switch (entry.Kind) {
        case llvm::BitstreamEntry::Error:
          fail("rustc's bitcode is damaged");
        case llvm::BitstreamEntry::EndBlock:
          return;
        case llvm::BitstreamEntry::SubBlock:
          copyBlock(entry.ID);
          break;
        case llvm::BitstreamEntry::Record:
          copyRecord(block, entry.ID);
          break;
      }
    }
  }

  void copyRecord(unsigned block, unsigned abbreviation) {
    Record record;
    llvm::StringRef blob;
    const unsigned code = take(in_.readRecord(abbreviation, record, &blob));
    if (!adapt(block, code, record)) return;
    if (blob.data() == nullptr) return out_.EmitRecord(code, record);
    // Only an abbreviation can describe a blob, and no block has two.
    auto shape = std::make_shared<llvm::BitCodeAbbrev>();
    record.insert(record.begin(), code);
    for (const uint64_t field : record) shape->Add(llvm::BitCodeAbbrevOp(field));
    shape->Add(llvm::BitCodeAbbrevOp(llvm::BitCodeAbbrevOp::Blob));
    out_.EmitRecordWithBlob(out_.EmitAbbrev(std::move(shape)), record, blob);
  }

  static void check(llvm::Error error) {
    if (error) fail("cannot read rustc's bitcode: {}", toString(std::move(error)));
  }

  template <class T>
  static T take(llvm::Expected<T> result) {
    check(result.takeError());
    return std::move(*result);
  }

  llvm::BitstreamCursor in_;
  llvm::BitstreamWriter out_;
  llvm::BitstreamBlockInfo abbreviations_;
};

bool isNewer(llvm::MemoryBufferRef bitcode) {
  const std::string producer =
      llvm::expectedToOptional(llvm::getBitcodeProducerString(bitcode)).value_or("");
  llvm::StringRef version = producer;
  unsigned major = 0;
  return version.consume_front("LLVM") && !version.consumeInteger(10, major) &&
         major > LLVM_VERSION_MAJOR;
}

}  // namespace

std::unique_ptr<llvm::MemoryBuffer> readable(llvm::MemoryBufferRef bitcode) {
  if (!isNewer(bitcode)) return llvm::MemoryBuffer::getMemBuffer(bitcode, false);
  llvm::SmallVector<char, 0> copy;
  Copier(bitcode, copy).run();
  return llvm::MemoryBuffer::getMemBufferCopy({copy.data(), copy.size()},
                                              bitcode.getBufferIdentifier());
}

}  // namespace lockstep::compiler::rust
