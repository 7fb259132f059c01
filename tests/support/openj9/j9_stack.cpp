#include "support/openj9/j9_stack.h"

#include <fmt/format.h>

#include <utility>

#include "analysis/threads/thread_set.h"

namespace jddr::test {
namespace {

constexpr uint64_t kJ9StackBytes = 4096;
constexpr uint64_t kInvisibleJ9Frame = 2;

}  // namespace

J9Stack::J9Stack(J9Program& program) : program_(program) {
  range_.start = program.allocate(kJ9StackBytes, 16);
  sp_ = range_.end = range_.start + kJ9StackBytes;
  pushSaved();
  push({0, 0}).enterSpecial(7, base_);
  callIn();
}

J9Stack& J9Stack::push(const Words& words) {
  for (const uint64_t value : words) program_.writeWord(sp_ -= word(), value);
  return *this;
}

J9Stack& J9Stack::pop(unsigned slots) {
  sp_ += slots * word();
  return *this;
}

void J9Stack::pushSaved(uint64_t tag) {
  base_ = sp_ - word();
  push({arg0_ | tag, pc_, literals_});
}

void J9Stack::enterSpecial(uint64_t type, Address arg0) {
  pc_ = type;
  literals_ = compiledPc_ = 0;
  arg0_ = arg0;
}

J9Stack& J9Stack::callIn() {
  pushSaved(kInvisibleJ9Frame);
  push({0, 0}).enterSpecial(J9Program::kCallInPc, base_);
  savedRegisters_ = program_.allocate(32 * word());
  olderStorage_ = storage_;
  storage_ = program_.make("J9VMEntryLocalStorage", {{"oldEntryLocalStorage", olderStorage_},
                                                     {"jitGlobalStorageBase", savedRegisters_}});
  return *this;
}

void J9Stack::writeI2jState(const Record& record) const {
  record.embedded("i2jState")
      .set({{"returnSP", i2j_.returnSp},
            {"a0", i2j_.arg0},
            {"literals", i2j_.literals},
            {"pc", i2j_.pc}});
}

J9Stack& J9Stack::interpret(const J9Method& method, unsigned bci, const Words& locals) {
  const Address callerSp = sp_;
  push(locals);
  if (compiledPc_ == 0) {
    pushSaved();
  } else {
    base_ = sp_ - word();
    const Record frame = program_.at("J9SFJ2IFrame", sp_ -= program_.sizeOf("J9SFJ2IFrame"));
    frame.set({{"previousJ2iFrame", std::exchange(j2iFrame_, base_)},
               {"specialFrameFlags", 0x10000000},
               {"returnAddress", std::exchange(compiledPc_, 0)},
               {"taggedReturnSP", callerSp}});
    writeI2jState(frame);
  }
  arg0_ = callerSp - word();
  literals_ = method.ram;
  pc_ = method.bytecodes + bci;
  return *this;
}

J9Stack& J9Stack::runCompiled(const J9Body& body, uint64_t offset, const Words& slots,
                              const Words& arguments) {
  if (compiledPc_ == 0) {
    i2j_ = {sp_, arg0_, literals_, pc_};
    writeI2jState(program_.at("J9VMEntryLocalStorage", storage_));
  }
  // Except on 32-bit x86, a compiled caller's frame has room for the arguments.
  if (compiledPc_ != 0 && word() == 8) sp_ += arguments.size() * word();
  push(arguments).push({compiledPc_ != 0 ? compiledPc_ : J9Program::kInterpreterReturnPc});
  base_ = sp_;
  sp_ -= J9BodySpec::kFrameSlots * word();
  for (size_t index = 0; index < slots.size(); ++index)
    program_.writeWord(base_ - (J9BodySpec::kMappedSlots - index) * word(), slots[index]);
  compiledPc_ = body.start + offset;
  return *this;
}

J9Stack& J9Stack::callNative(const J9Method& method, const Words& arguments,
                             const Words& references) {
  const Address callerSp = sp_;
  push(arguments);
  if (compiledPc_ == 0) {
    pushSaved();
    push({references.size(), method.ram}).enterSpecial(7, callerSp - word());
  } else {
    push({callerSp, 0, compiledPc_, 0x40000000, method.ram}).enterSpecial(3, callerSp - word());
  }
  literals_ = references.size() * word();
  return push(references);
}

J9Stack& J9Stack::callJniDirectly(const J9Method& method) {
  const Address base = sp_ - word();
  push({0, 0, compiledPc_, 0x20000000, method.ram}).enterSpecial(6, base);
  return *this;
}

J9Stack& J9Stack::resolve(uint64_t kind, const Words& glue, const Words& parameters) {
  push(glue).push({parameters.rbegin(), parameters.rend()});
  const uint64_t onStack = word() == 4 ? parameters.size() : 0;
  sp_ += (parameters.size() - onStack) * word();
  const bool isS390 = program_.target().architecture == Architecture::s390x;
  const std::array<unsigned, 3> numbers = isS390 ? std::array{1U, 2U, 3U} : std::array{0U, 5U, 3U};
  for (size_t index = 0; index < parameters.size(); ++index)
    program_.writeWord(savedRegister(numbers.at(index)), parameters[index]);
  const Address base = sp_ - word();
  push({sp_ | kInvisibleJ9Frame, compiledPc_, onStack, 0x80000 | kind, 0}).enterSpecial(5, base);
  return *this;
}

J9Stack& J9Stack::lock(Address object) {
  monitorRecords_ = program_.make(
      "J9MonitorEnterRecord",
      {{"object", object}, {"arg0EA", range_.end - arg0_}, {"next", monitorRecords_}});
  return *this;
}

Address J9Stack::savedRegister(unsigned number) const { return savedRegisters_ + number * word(); }

FieldValues J9Stack::registers() const {
  return {{"pc", pc_},
          {"sp", sp_},
          {"literals", literals_},
          {"arg0EA", arg0_},
          {"j2iFrame", j2iFrame_},
          {"stackObject",
           program_.make("J9JavaStack", {{"end", range_.end}, {"size", range_.size()}})}};
}

Record J9Stack::giveTo(const Record& thread) {
  return thread.set(registers())
      .set({{"entryLocalStorage", storage_}, {"monitorEnterRecords", monitorRecords_}});
}

Record J9Stack::giveToNewThread(const std::string& name, uint64_t nativeId) {
  J9Stack(program_).giveTo(program_.mainThread());
  return giveTo(program_.addThread())
      .set({{"osThread", program_.make("J9Thread", {{"tid", nativeId}})},
            {"threadObject", program_.newThreadObject()},
            {"omrVMThread",
             program_.make("OMR_VMThread", {{"threadName", program_.allocateText(name)}})}});
}

Record J9Stack::toContinuation() {
  Record continuation = program_.make("J9VMContinuation", registers());
  writeI2jState(continuation.set("oldEntryLocalStorage", olderStorage_));
  return continuation;
}

std::vector<std::string> describeFrames(const Jvm& jvm, const Thread& thread,
                                        Diagnostics& diagnostics) {
  std::vector<std::string> lines;
  for (const Frame& frame : jvm.threads().frames(thread, diagnostics)) {
    lines.push_back(fmt::format("{}.{}:{} {}{}{}", frame.className, frame.method,
                                frame.line.value_or(0), nameOf(frame.type),
                                frame.guessed ? " guessed" : "", frame.hidden ? " hidden" : ""));
  }
  return lines;
}

const Thread& threadNamed(const Jvm& jvm, std::string_view name) {
  for (const Thread& thread : jvm.threads().all())
    if (thread.name == name) return thread;
  throw std::logic_error("no such thread");
}

std::vector<std::multimap<std::string, Address>> referencesOf(const Jvm& jvm,
                                                              const Thread& thread) {
  Diagnostics diagnostics;
  std::vector<std::multimap<std::string, Address>> frames;
  for (const std::vector<FrameSlot>& slots : jvm.threads().slots(thread, diagnostics)) {
    auto& references = frames.emplace_back();
    for (const FrameSlot& slot : slots)
      if (slot.isReference && slot.value != 0) references.emplace(slot.role, slot.value);
  }
  if (!diagnostics.complete()) throw std::logic_error(diagnostics[0].message);
  return frames;
}

}  // namespace jddr::test
