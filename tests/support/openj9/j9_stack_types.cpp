#include "support/openj9/j9_stack_types.h"

namespace jddr::test {
namespace {

void defineJ9Methods(DescribedImage& image) {
  image.define("J9ROMClass",
               "U32 romConstantPoolCount; J9SRP cpShapeDescription; U16 majorVersion;"
               " U16 minorVersion; U32 callSiteCount; J9SRP callSiteData; U32 invokeCacheCount;"
               " J9SRP staticSplitMethodRefIndexes; J9SRP specialSplitMethodRefIndexes");
  image.define("J9ExceptionInfo", "U16 catchCount; U16 throwCount");
  image.define("J9ExceptionHandler",
               "U32 startPC; U32 endPC; U32 handlerPC; U32 exceptionClassIndex");
  image.define("J9MethodDebugInfo", "J9SRP srpToVarInfo; U32 lineNumberCount; U32 varInfoCount");
  image.define("J9MethodParameter", "J9SRP name; U16 flags");
  image.define("J9ROMConstantPoolItem", "U32 slot1; U32 slot2");
  image.define("J9RAMConstantPoolItem", "UDATA slot1; UDATA slot2");
  image.define("J9ROMStringRef", "J9SRP utf8Data; U32 cpType");
  image.define("J9ROMFieldRef", "U32 classRefCPIndex; J9SRP nameAndSignature");
  image.define("J9VTableHeader",
               "UDATA size; void* initialVirtualMethod; void* invokePrivateMethod");
  image.defineConstants("J9JavaAccessFlags", {{"J9AccPublic", 1},
                                              {"J9AccSynchronized", 0x20},
                                              {"J9AccNative", 0x100},
                                              {"J9AccInterface", 0x200},
                                              {"J9AccEmptyMethod", 0x4000},
                                              {"J9AccMethodVTable", 0x10000},
                                              {"J9AccMethodHasExceptionInfo", 0x20000},
                                              {"J9AccMethodHasDebugInfo", 0x40000},
                                              {"J9AccMethodFrameIteratorSkip", 0x80000},
                                              {"J9AccMethodObjectConstructor", 0x400000},
                                              {"J9AccMethodHasMethodParameters", 0x800000},
                                              {"J9AccMethodHasGenericSignature", 0x2000000},
                                              {"J9AccMethodHasExtendedModifiers", 0x4000000},
                                              {"J9AccMethodHasStackMap", 0x10000000},
                                              {"J9AccMethodHasMethodAnnotations", 0x20000000},
                                              {"J9AccMethodHasParameterAnnotations", 0x40000000},
                                              {"J9AccMethodHasDefaultAnnotation", 0x80000000}});
  image.defineConstants("J9Consts", {{"CFR_METHOD_EXT_HAS_METHOD_TYPE_ANNOTATIONS", 1},
                                     {"CFR_METHOD_EXT_HAS_CODE_TYPE_ANNOTATIONS", 2},
                                     {"J9_ROMCLASS_OPTINFO_VARIABLE_TABLE_HAS_GENERIC", 0x10000},
                                     {"J9_STARTPC_STATUS", 0xF},
                                     {"J9_CP_BITS_PER_DESCRIPTION", 8},
                                     {"J9_CP_DESCRIPTIONS_PER_U32", 4},
                                     {"J9CPTYPE_CLASS", 1},
                                     {"J9CPTYPE_STRING", 2},
                                     {"J9CPTYPE_INT", 3},
                                     {"J9CPTYPE_FLOAT", 4},
                                     {"J9CPTYPE_LONG", 5},
                                     {"J9CPTYPE_DOUBLE", 6},
                                     {"J9CPTYPE_FIELD", 7},
                                     {"J9CPTYPE_INSTANCE_METHOD", 9},
                                     {"J9CPTYPE_STATIC_METHOD", 10},
                                     {"J9CPTYPE_HANDLE_METHOD", 11},
                                     {"J9CPTYPE_INTERFACE_METHOD", 12},
                                     {"J9CPTYPE_METHOD_TYPE", 13},
                                     {"J9CPTYPE_METHODHANDLE", 14},
                                     {"J9CPTYPE_ANNOTATION_UTF8", 15},
                                     {"J9_STATIC_SPLIT_TABLE_INDEX_FLAG", 0x10000},
                                     {"J9_SPECIAL_SPLIT_TABLE_INDEX_FLAG", 0x20000}});
}

void defineJ9CompiledCode(DescribedImage& image) {
  image.define("J9JITConfig",
               "J9AVLTree* translationArtifacts; void* i2jReturnTable; void* codeCacheList");
  image.define("J9JITHashTable", "J9AVLTreeNode node; UDATA* buckets; UDATA start; UDATA end");
  image.define(
      "J9JITExceptionTable",
      "J9Method* ramMethod; UDATA startPC; UDATA endWarmPC; UDATA startColdPC; UDATA endPC;"
      " UDATA totalFrameSize; I16 slots; I16 scalarTempSlots; I16 objectTempSlots;"
      " U16 prologuePushes; UDATA flags; UDATA registerSaveDescription;"
      " void* gcStackAtlas; void* inlinedCalls");
  image.define("J9JITStackAtlas",
               "U8* stackAllocMap; U8* internalPointerMap; U16 numberOfMaps; U16 numberOfMapBytes;"
               " I16 parmBaseOffset; U16 numberOfParmSlots; I16 localBaseOffset");
  image.define("TR_ByteCodeInfo",
               "U32:1 _doNotProfile; U32:1 _isSameReceiver; I32:13 _callerIndex;"
               " I32:17 _byteCodeIndex");
  image.define("TR_InlinedCallSite", "void* _methodInfo; TR_ByteCodeInfo _byteCodeInfo");
  image.define("J9OSRBuffer", "UDATA numberOfFrames; void* jitPC");
  image.define("J9JITDecompilationInfo",
               "void* next; U8* pc; U8** pcAddress; J9OSRBuffer osrBuffer");
  image.defineConstants(
      "J9Consts", {{"JIT_METADATA_GC_MAP_32_BIT_OFFSETS", 2}, {"J9SW_JIT_RETURN_TABLE_SIZE", 2}});
}

void defineJ9Pauses(DescribedImage& image) {
  image.define("J9JavaVM", "UDATA exclusiveAccessState");
  image.defineConstants("J9Consts", {{"J9_XACCESS_NONE", 0},
                                     {"J9_XACCESS_EXCLUSIVE", 2},
                                     {"J9_PUBLIC_FLAGS_HALT_THREAD_EXCLUSIVE", 1}});
}

void defineJ9Frames(DescribedImage& image) {
  const std::string saved = "void* savedCP; U8* savedPC; UDATA* savedA0";
  image.define("J9SFStackFrame", saved);
  image.define("J9SFSpecialFrame", "UDATA specialFrameFlags; " + saved);
  image.define("J9SFMethodFrame", "J9Method* method; UDATA specialFrameFlags; " + saved);
  image.define("J9SFJNICallInFrame", "UDATA* exitAddress; UDATA specialFrameFlags; " + saved);
  image.define("J9I2JState", "UDATA* returnSP; UDATA* a0; J9Method* literals; U8* pc");
  image.define(
      "J9SFJ2IFrame",
      "J9I2JState i2jState; UDATA* previousJ2iFrame; UDATA[8] preserved;"
      " UDATA specialFrameFlags; void* exitPoint; U8* returnAddress; UDATA* taggedReturnSP");
  image.define("J9SFJITResolveFrame",
               "J9Object* savedJITException; UDATA specialFrameFlags; UDATA parmCount;"
               " void* returnAddress; UDATA* taggedRegularReturnSP");
  image.defineConstants("J9StackFrameConstants", {{"J9SF_FRAME_TYPE_END_OF_STACK", 0},
                                                  {"J9SF_FRAME_TYPE_GENERIC_SPECIAL", 1},
                                                  {"J9SF_FRAME_TYPE_METHOD", 2},
                                                  {"J9SF_FRAME_TYPE_NATIVE_METHOD", 3},
                                                  {"J9SF_FRAME_TYPE_JIT_RESOLVE", 5},
                                                  {"J9SF_FRAME_TYPE_JIT_JNI_CALLOUT", 6},
                                                  {"J9SF_FRAME_TYPE_JNI_NATIVE_METHOD", 7},
                                                  {"J9SF_FRAME_TYPE_METHODTYPE", 8},
                                                  {"J9SF_MAX_SPECIAL_FRAME_TYPE", 16},
                                                  {"J9SF_A0_INVISIBLE_TAG", 2},
                                                  {"J9_SSF_JNI_PUSHED_REF_COUNT_MASK", 0xFF}});
  image.defineConstants("J9StackWalkConstants",
                        {{"J9_STACK_FLAGS_JIT_TRANSITION_TO_INTERPRETER_MASK", 0x70080000},
                         {"J9_STACK_FLAGS_JIT_RESOLVE_FRAME", 0x80000},
                         {"J9_STACK_FLAGS_METHOD_ENTRY", 0x8000000},
                         {"J9_STACK_FLAGS_RETURNS_OBJECT", 0x10000},
                         {"J9_STACK_FLAGS_JNI_REFS_REDIRECTED", 0x10000},
                         {"J9_STACK_FLAGS_JIT_FRAME_SUB_TYPE_MASK", 0x1F00000},
                         {"J9_STACK_FLAGS_JIT_STATIC_METHOD_RESOLVE", 0x100000},
                         {"J9_STACK_FLAGS_JIT_SPECIAL_METHOD_RESOLVE", 0x200000},
                         {"J9_STACK_FLAGS_JIT_DATA_RESOLVE", 0x300000},
                         {"J9_STACK_FLAGS_JIT_LOOKUP_RESOLVE", 0x400000},
                         {"J9_STACK_FLAGS_JIT_VIRTUAL_METHOD_RESOLVE", 0x500000},
                         {"J9_STACK_FLAGS_JIT_INTERFACE_METHOD_RESOLVE", 0x600000},
                         {"J9_STACK_FLAGS_JIT_STACK_OVERFLOW_RESOLVE_FRAME", 0x700000},
                         {"J9_STACK_FLAGS_JIT_RECOMPILATION_RESOLVE", 0x900000}});
}

void defineJ9Threads(DescribedImage& image) {
  const std::string stack =
      "UDATA* arg0EA; UDATA* sp; U8* pc; J9Method* literals; J9JavaStack* stackObject;"
      " UDATA* j2iFrame; void* decompilationStack";
  image.define("J9JavaVM", "U8* callInReturnPC");
  image.define("J9JavaStack", "UDATA* end; UDATA size");
  image.define("J9VMEntryLocalStorage",
               "void* oldEntryLocalStorage; UDATA* jitGlobalStorageBase; J9I2JState i2jState");
  image.define("J9VMContinuation",
               stack + "; UDATA[32] jitGPRs; J9I2JState i2jState; void* oldEntryLocalStorage");
  image.define("J9VMThread", stack);
  image.define(
      "J9VMThread",
      "void* entryLocalStorage; void* jitReturnAddress; UDATA privateFlags; UDATA inNative;"
      " J9Object* threadObject; J9Object* blockingEnterObject; void* monitorEnterRecords;"
      " void* jniMonitorEnterRecords; void* currentContinuation;"
      " J9Object* carrierThreadObject");
  image.define("J9Thread", "UDATA flags; J9Thread* next; void* library");
  image.define("OMR_VMThread", "U8* threadName");
  image.define("J9Class", "UDATA initializeStatus");
  image.defineConstants("J9Consts", {{"J9_PUBLIC_FLAGS_THREAD_WAITING", 0x100},
                                     {"J9_PUBLIC_FLAGS_THREAD_BLOCKED", 0x200},
                                     {"J9_PUBLIC_FLAGS_THREAD_SLEEPING", 0x400},
                                     {"J9_PUBLIC_FLAGS_THREAD_PARKED", 0x20000},
                                     {"J9_PUBLIC_FLAGS_THREAD_TIMED", 0x80000},
                                     {"J9_PRIVATE_FLAGS_DAEMON_THREAD", 2},
                                     {"J9THREAD_FLAG_BLOCKED", 1},
                                     {"J9ClassInitNotInitialized", 0}});
}

void defineJ9Locks(DescribedImage& image) {
  image.define("J9MonitorEnterRecord", "J9Object* object; UDATA* arg0EA; void* next");
  image.define("J9ThreadMonitor", "J9Thread* owner", "J9ThreadAbstractMonitor");
  image.define("J9ObjectMonitor", "UDATA alternateLockword");
  image.defineConstants("J9Object", {{"OBJECT_HEADER_LOCK_RECURSION_OFFSET", 3},
                                     {"OBJECT_HEADER_LOCK_V2_RECURSION_OFFSET", 4},
                                     {"OBJECT_HEADER_LOCK_LEARNING_RECURSION_OFFSET", 6}});
}

void defineJ9DumpRecords(DescribedImage& image) {
  image.define("J9RAS", "void* crashInfo; UDATA tid");
  image.define("J9RASCrashInfo", "J9VMThread* failingThread; UDATA failingThreadID; U8* gpInfo");
  image.define("J9RASdumpEventData", "UDATA detailLength; U8* detailData; void* exceptionRef");
  image.define("J9RASdumpContext",
               "void* javaVM; void* onThread; UDATA eventFlags; void* eventData");
  image.defineConstants("J9RASdumpAgent", {{"J9RAS_DUMP_ON_EXCEPTION_THROW", 0x10},
                                           {"J9RAS_DUMP_ON_EXCEPTION_CATCH", 0x20},
                                           {"J9RAS_DUMP_ON_EXCEPTION_DESCRIBE", 0x8000},
                                           {"J9RAS_DUMP_ON_ABORT_SIGNAL", 0x20000},
                                           {"J9RAS_DUMP_ON_EXCEPTION_SYSTHROW", 0x40000},
                                           {"J9RAS_DUMP_ON_TRACE_ASSERT", 0x80000},
                                           {"J9RAS_DUMP_ON_ANY", 0x7FFFFFF}});
}

void defineJ9Roots(DescribedImage& image) {
  image.define("J9JavaVM", "J9Pool* jniGlobalReferences");
  image.define("J9VMThread",
               "J9Object* jitException; J9Object* currentException; J9Object* stopThrowable;"
               " J9Object* outOfMemoryError; J9Object* forceEarlyReturnObjectSlot;"
               " UDATA* jniLocalReferences");
  image.define("OMR_VMThread", "void* _savedObject1; void* _savedObject2");
  image.define("J9JNIReferenceFrame", "UDATA type; void* previous; void* references");
  image.define("J9Class", "J9Object** callSites; J9Object** invokeCache");
  image.define("GC_FinalizeListManager",
               "J9Object* _systemFinalizableObjects; J9Object* _defaultFinalizableObjects;"
               " J9Object* _referenceObjects");
  image.define("MM_GCExtensions",
               "bool collectStringConstants; U32 dynamicClassUnloading; void* finalizeListManager");
  image.defineConstants("MM_GCExtensions", {{"DYNAMIC_CLASS_UNLOADING_NEVER", 0}});
}

}  // namespace

void defineJ9StackTypes(DescribedImage& image) {
  defineJ9Methods(image);
  defineJ9CompiledCode(image);
  defineJ9Frames(image);
  defineJ9Pauses(image);
  defineJ9Threads(image);
  defineJ9Locks(image);
  defineJ9DumpRecords(image);
  defineJ9Roots(image);
}

}  // namespace jddr::test
