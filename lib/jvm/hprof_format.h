#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "jvm/java_type.h"

// What the reader and the writer of HPROF files share. HotSpot's heapDumper.cpp has the format.
namespace jddr::hprof {

enum class Record : uint8_t {
  string = 0x01,
  loadClass = 0x02,
  frame = 0x04,
  trace = 0x05,
  heap = 0x0C,  ///< A whole dump in one record.
  heapSegment = 0x1C,
  heapEnd = 0x2C,
};

/// What a heap segment holds.
enum class Entry : uint8_t {
  jniGlobalRoot = 0x01,
  jniLocalRoot = 0x02,
  frameRoot = 0x03,
  nativeStackRoot = 0x04,
  classRoot = 0x05,
  threadBlockRoot = 0x06,
  monitorRoot = 0x07,
  threadRoot = 0x08,
  classDump = 0x20,
  instance = 0x21,
  objectArray = 0x22,
  primitiveArray = 0x23,
  otherRoot = 0xFF,
  // Android's.
  internedStringRoot = 0x89,
  finalizingRoot = 0x8A,
  debuggerRoot = 0x8B,
  referenceCleanupRoot = 0x8C,
  vmInternalRoot = 0x8D,
  jniMonitorRoot = 0x8E,
  unreachable = 0x90,
  arrayWithoutData = 0xC3,
  heapName = 0xFE,
};

/// In the order of their codes, which start at 4. PHD has the same order, from 0.
constexpr std::string_view kPrimitiveLetters = "ZCFDBSIJ";
constexpr uint8_t kReferenceCode = 2;
constexpr uint8_t kFirstPrimitiveCode = 4;

constexpr uint8_t typeCodeOf(JavaType type) {
  if (type == JavaType::reference) return kReferenceCode;
  return static_cast<uint8_t>(kFirstPrimitiveCode +
                              kPrimitiveLetters.find(static_cast<char>(type)));
}

constexpr int kUnknownLine = -1;
constexpr int kCompiledLine = -2;
constexpr int kNativeLine = -3;
constexpr uint32_t kNoFrame = UINT32_MAX;

/// `export` notes what HPROF has no place for in strings that nothing refers to, and that other
/// readers therefore ignore. Such a string is this mark, a kind of note, and then lines of
/// hexadecimal numbers. docs/heap-dumps.md lists them. Kinds and columns are only ever added.
constexpr std::string_view kNoteMark = "jddr note: ";

}  // namespace jddr::hprof
