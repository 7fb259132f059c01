#include "jdk/bytecode/instruction.h"

namespace jddr::bytecode {
namespace {

using Flow = Opcode::Flow;
using Access = Opcode::Access;

constexpr OpcodeRun kStandardRuns[] = {
    {0, Operand::none,
     "nop:> aconstnull:>A iconstm1:>I iconst0:>I iconst1:>I iconst2:>I iconst3:>I iconst4:>I "
     "iconst5:>I lconst0:>J lconst1:>J fconst0:>I fconst1:>I fconst2:>I dconst0:>J dconst1:>J"},
    {16, Operand::byte, "bipush:>I"},
    {17, Operand::shortInteger, "sipush:>I"},
    {18, Operand::narrowConstant, "ldc:>?"},
    {19, Operand::constant, "ldcw:>? ldc2w:>J"},
    {21, Operand::local, "iload:>I lload:>J fload:>I dload:>J aload:>A", Flow::next, Access::load},
    {26, Operand::none,
     "iload0:>I iload1:>I iload2:>I iload3:>I lload0:>J lload1:>J lload2:>J lload3:>J "
     "fload0:>I fload1:>I fload2:>I fload3:>I dload0:>J dload1:>J dload2:>J dload3:>J "
     "aload0:>A aload1:>A aload2:>A aload3:>A",
     Flow::next, Access::load},
    {46, Operand::none,
     "iaload:AI>I laload:AI>J faload:AI>I daload:AI>J aaload:AI>A baload:AI>I caload:AI>I "
     "saload:AI>I"},
    {54, Operand::local, "istore:I> lstore:J> fstore:I> dstore:J> astore:A>", Flow::next,
     Access::store},
    {59, Operand::none,
     "istore0:I> istore1:I> istore2:I> istore3:I> lstore0:J> lstore1:J> lstore2:J> lstore3:J> "
     "fstore0:I> fstore1:I> fstore2:I> fstore3:I> dstore0:J> dstore1:J> dstore2:J> dstore3:J> "
     "astore0:A> astore1:A> astore2:A> astore3:A>",
     Flow::next, Access::store},
    {79, Operand::none,
     "iastore:AII> lastore:AIJ> fastore:AII> dastore:AIJ> aastore:AIA> bastore:AII> castore:AII> "
     "sastore:AII> pop:0> pop2:01> dup:0>00 dupx1:01>101 dupx2:012>2012 dup2:01>0101 "
     "dup2x1:012>12012 dup2x2:0123>230123 swap:01>10 "
     "iadd:II>I ladd:JJ>J fadd:II>I dadd:JJ>J isub:II>I lsub:JJ>J fsub:II>I dsub:JJ>J "
     "imul:II>I lmul:JJ>J fmul:II>I dmul:JJ>J idiv:II>I ldiv:JJ>J fdiv:II>I ddiv:JJ>J "
     "irem:II>I lrem:JJ>J frem:II>I drem:JJ>J ineg:I>I lneg:J>J fneg:I>I dneg:J>J "
     "ishl:II>I lshl:JI>J ishr:II>I lshr:JI>J iushr:II>I lushr:JI>J "
     "iand:II>I land:JJ>J ior:II>I lor:JJ>J ixor:II>I lxor:JJ>J"},
    {132, Operand::increment, "iinc:>", Flow::next, Access::load},
    {133, Operand::none,
     "i2l:I>J i2f:I>I i2d:I>J l2i:J>I l2f:J>I l2d:J>J f2i:I>I f2l:I>J f2d:I>J d2i:J>I d2l:J>J "
     "d2f:J>I i2b:I>I i2c:I>I i2s:I>I lcmp:JJ>I fcmpl:II>I fcmpg:II>I dcmpl:JJ>I dcmpg:JJ>I"},
    {153, Operand::branch,
     "ifeq:I> ifne:I> iflt:I> ifge:I> ifgt:I> ifle:I> ificmpeq:II> ificmpne:II> ificmplt:II> "
     "ificmpge:II> ificmpgt:II> ificmple:II> ifacmpeq:AA> ifacmpne:AA>"},
    {167, Operand::branch, "goto:>", Flow::jump},
    {168, Operand::branch, "jsr:>I", Flow::subroutine},
    {169, Operand::local, "ret:>", Flow::leave},
    {170, Operand::table, "tableswitch:I>", Flow::jump},
    {171, Operand::lookup, "lookupswitch:I>", Flow::jump},
    {172, Operand::none, "ireturn:I> lreturn:J> freturn:I> dreturn:J> areturn:A> return:>",
     Flow::leave},
    {178, Operand::constant,
     "getstatic:>? putstatic:?> getfield:A>? putfield:A?> invokevirtual:A?>? invokespecial:A?>? "
     "invokestatic:?>?"},
    {185, Operand::constant, "invokeinterface:A?>?", Flow::next, Access::none, 2},
    {186, Operand::callSite, "invokedynamic:?>?", Flow::next, Access::none, 2},
    {187, Operand::constant, "new:>A"},
    {188, Operand::byte, "newarray:I>A"},
    {189, Operand::constant, "anewarray:I>A"},
    {190, Operand::none, "arraylength:A>I"},
    {191, Operand::none, "athrow:A>", Flow::leave},
    {192, Operand::constant, "checkcast:A>A instanceof:A>I"},
    {194, Operand::none, "monitorenter:A> monitorexit:A>"},
    {196, Operand::widened, "wide:>"},
    {197, Operand::dimensions, "multianewarray:?>A"},
    {198, Operand::branch, "ifnull:A> ifnonnull:A>"},
    {200, Operand::wideBranch, "gotow:>", Flow::jump},
    {201, Operand::wideBranch, "jsrw:>I", Flow::subroutine},
};

/// Cuts the text before `separator`, or all of it, off the front.
constexpr std::string_view takeUntil(std::string_view& text, char separator) {
  const std::string_view front = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), front.size() + 1));
  return front;
}

void addRuns(std::span<const OpcodeRun> runs, OpcodeTable& opcodes) {
  for (const OpcodeRun& run : runs) {
    std::string_view rest = run.opcodes;
    for (uint8_t index = 0; !rest.empty(); ++index) {
      std::string_view effect = takeUntil(rest, ' ');
      const std::string_view name = takeUntil(effect, ':');
      const std::string_view takes = takeUntil(effect, '>');
      const auto value = static_cast<uint8_t>(run.first + index);
      opcodes[value] = {name,       run.operand,        run.flow,        takes, effect,
                        run.access, uint8_t(index % 4), run.unusedBytes, value};
    }
  }
}

}  // namespace

OpcodeTable makeOpcodeTable(std::span<const OpcodeRun> own) {
  OpcodeTable opcodes{};
  addRuns(kStandardRuns, opcodes);
  addRuns(own, opcodes);
  return opcodes;
}

}  // namespace jddr::bytecode
