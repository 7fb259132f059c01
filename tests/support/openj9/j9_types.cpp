#include "support/openj9/j9_types.h"

namespace jddr::test {
namespace {

void defineJ9Containers(DescribedImage& image) {
  image.define("J9Pool",
               "UDATA elementSize; UDATA elementsPerPuddle; J9WSRP puddleList;"
               " U8* poolCreatorCallsite");
  image.define("J9PoolPuddleList", "UDATA numElements; J9WSRP nextPuddle");
  image.define("J9PoolPuddle", "UDATA usedElements; J9SRP firstElementAddress; J9WSRP nextPuddle");
  image.define("J9HashTable",
               "U8* tableName; U32 tableSize; U32 numberOfNodes; U32 entrySize; void** nodes;"
               " J9Pool* listNodePool; J9Pool* treeNodePool");
  image.define("J9AVLTreeNode", "IDATA leftChild; IDATA rightChild");
  image.define("J9AVLTree", "UDATA flags; J9AVLTreeNode* rootNode");
  image.define("J9MemorySegmentList", "J9MemorySegment* nextSegment; UDATA totalSegmentSize");
  image.define("J9MemorySegment",
               "UDATA type; UDATA size; U8* heapBase; U8* heapTop; U8* heapAlloc;"
               " J9MemorySegment* nextSegment; J9ClassLoader* classLoader");
  image.defineConstants("J9MemorySegment", {{"MEMORY_TYPE_NEW", 2},
                                            {"MEMORY_TYPE_RAM_CLASS", 0x10000},
                                            {"MEMORY_TYPE_ROM_CLASS", 0x20000},
                                            {"MEMORY_TYPE_UNDEAD_CLASS", 0x80000}});
}

void defineJ9Classes(DescribedImage& image) {
  image.define("J9UTF8", "U16 length; U8[0] data");
  image.define("J9ROMNameAndSignature", "J9SRP(J9UTF8) name; J9SRP(J9UTF8) signature");
  image.define("J9ROMFieldShape", "J9ROMNameAndSignature nameAndSignature; U32 modifiers");
  image.define("J9ROMMethod",
               "J9ROMNameAndSignature nameAndSignature; U32 modifiers; U16 maxStack;"
               " U16 bytecodeSizeLow; U8 bytecodeSizeHigh; U8 argCount; U16 tempCount");
  image.define(
      "J9ROMClass",
      "U32 romSize; J9SRP(J9UTF8) className; J9SRP(J9UTF8) superclassName; U32 modifiers;"
      " U32 extraModifiers; U32 interfaceCount; J9SRP interfaces; U32 romMethodCount;"
      " J9SRP(J9ROMMethod) romMethods; U32 romFieldCount; J9SRP(J9ROMFieldShape) romFields;"
      " U32 objectStaticCount; U32 singleScalarStaticCount; U32 ramConstantPoolCount;"
      " J9SRP(J9UTF8) outerClassName; U32 memberAccessFlags; U32 optionalFlags;"
      " J9SRP optionalInfo");
  image.define("J9ROMArrayClass", "U32 arrayShape", "J9ROMClass");
  image.define("J9Class",
               "UDATA eyecatcher; J9ROMClass* romClass; J9Class** superclasses;"
               " UDATA classDepthAndFlags; J9ClassLoader* classLoader; J9Object* classObject;"
               " J9Method* ramMethods; UDATA* ramStatics; J9Class* arrayClass;"
               " UDATA totalInstanceSize; UDATA* instanceDescription; J9Module* module;"
               " UDATA lockOffset; IDATA backfillOffset; UDATA finalizeLinkOffset;"
               " J9Class* nextClassInSegment; J9ConstantPool* ramConstantPool");
  // The padding keeps these apart from the fields that a test adds to J9Class.
  image.define("J9ArrayClass",
               "U8[256] padding; J9Class* leafComponentType; UDATA arity; J9Class* componentType",
               "J9Class");
  image.define("J9Method",
               "U8* bytecodes; J9ConstantPool* constantPool; void* methodRunAddress; void* extra");
  image.define("J9ConstantPool", "J9Class* ramClass; void* romConstantPool");
  image.define("J9ClassLoader",
               "J9HashTable* classHashTable; J9Object* classLoaderObject; UDATA gcFlags;"
               " J9HashTable* moduleHashTable");
  image.define("J9Module",
               "J9UTF8* moduleName; J9Object* moduleObject; J9Object* version;"
               " J9ClassLoader* classLoader");
  image.define("J9HiddenInstanceField",
               "J9UTF8* className; J9ROMFieldShape* shape; UDATA fieldOffset;"
               " J9HiddenInstanceField* next");
  image.defineConstants("J9JavaAccessFlags", {{"J9AccStatic", 8},
                                              {"J9AccInterface", 0x200},
                                              {"J9AccClassDepthMask", 0xFFFF},
                                              {"J9AccClassRAMArray", 0x10000},
                                              {"J9AccClassInternalPrimitiveType", 0x20000},
                                              {"J9AccClassHidden", 0x8000},
                                              {"J9AccClassIsContended", 0x1000000},
                                              {"J9AccClassHotSwappedOut", 0x4000000},
                                              {"J9AccClassDying", 0x8000000},
                                              {"J9AccClassReferenceWeak", 0x10000000},
                                              {"J9AccClassReferenceSoft", 0x20000000},
                                              {"J9AccClassReferencePhantom", 0x30000000},
                                              {"J9AccClassReferenceMask", 0x30000000}});
  image.defineConstants("J9FieldFlags", {{"J9FieldFlagObject", 0x20000},
                                         {"J9FieldSizeDouble", 0x40000},
                                         {"J9FieldFlagConstant", 0x400000},
                                         {"J9FieldFlagHasTypeAnnotations", 0x800000},
                                         {"J9FieldFlagHasFieldAnnotations", 0x20000000},
                                         {"J9FieldFlagHasGenericSignature", 0x40000000}});
}

void defineJ9Regions(DescribedImage& image) {
  image.defineConstants("MM_HeapRegionDescriptor__RegionType", {{"RESERVED", 0},
                                                                {"FREE", 1},
                                                                {"SEGREGATED_SMALL", 2},
                                                                {"SEGREGATED_LARGE", 3},
                                                                {"ARRAYLET_LEAF", 4},
                                                                {"ADDRESS_ORDERED", 5},
                                                                {"ADDRESS_ORDERED_IDLE", 6},
                                                                {"ADDRESS_ORDERED_MARKED", 7},
                                                                {"BUMP_ALLOCATED", 8}});
  image.define("MM_HeapRegionManager",
               "void* _auxRegionDescriptorList; void* _regionTable; UDATA _tableRegionCount;"
               " UDATA _tableDescriptorSize");
  image.define("MM_HeapRegionDescriptor",
               "UDATA _regionsInSpan; void* _lowAddress; void* _highAddress; void* _nextRegion;"
               " bool _isAllocated; void* _memorySubSpace;"
               " MM_HeapRegionDescriptor__RegionType _regionType; void* _memoryPool");
  image.define("MM_HeapRegionDescriptorSegregated",
               "void** _arrayletBackPointers; UDATA _sizeClass; void* _segregatedSizeClasses",
               "MM_HeapRegionDescriptor");
  image.define("OMR_SizeClasses", "UDATA[4] smallCellSizes");
  image.define("MM_MemorySubSpace", "UDATA _memoryType; void* _parent");
  image.define("MM_MemorySubSpaceGeneric", "void* _memoryPool", "MM_MemorySubSpace");
  image.define("MM_MemorySubSpaceSemiSpace",
               "void* _memorySubSpaceAllocate; void* _memorySubSpaceSurvivor;"
               " void* _memorySubSpaceEvacuate",
               "MM_MemorySubSpace");
  image.define("MM_HeapMap",
               "UDATA _heapMapBitShift; void* _heapBase; void* _heapTop; UDATA* _heapMapBits");
  image.define("MM_SparseVirtualMemory", "void* _sparseDataPool");
  image.define("MM_SparseAddressOrderedFixedSizeDataPool", "J9HashTable* _objectToSparseDataTable");
  image.define("MM_SparseDataTableEntry", "void* _dataPtr; UDATA _size");
}

void defineJ9FreeLists(DescribedImage& image) {
  image.define("MM_MemoryPool",
               "void* _next; void* _children; UDATA _freeMemorySize; UDATA _freeEntryCount;"
               " UDATA _darkMatterBytes");
  image.define("MM_MemoryPoolLargeObjects", "void* _memoryPoolLargeObjects", "MM_MemoryPool");
  image.define("MM_MemoryPoolAddressOrderedListBase", "void** _referenceHeapFreeList",
               "MM_MemoryPool");
  image.define("MM_MemoryPoolAddressOrderedList", "void* _heapFreeList; void* _hintActive",
               "MM_MemoryPoolAddressOrderedListBase");
  image.define("MM_MemoryPoolSplitAddressOrderedListBase",
               "UDATA _heapFreeListCount; J9ModronFreeList* _heapFreeLists",
               "MM_MemoryPoolAddressOrderedListBase");
  image.define("MM_MemoryPoolAggregatedCellList",
               "void* _freeListHead; void* _heapCurrent; void* _heapTop", "MM_MemoryPool");
  image.define("MM_MemoryPoolBumpPointer", "void* _allocatePointer", "MM_MemoryPool");
  image.define("J9ModronFreeList",
               "void* _freeList; UDATA _freeSize; UDATA _freeCount; void* _hintActive");
  image.define("J9ModronAllocateHint", "void* next; UDATA size; void* heapFreeHeader");
}

void defineJ9GcTables(DescribedImage& image) {
  image.define("MM_SublistPool", "void* _list; void* _previousList");
  image.define("MM_SublistPuddle", "void* _next; UDATA* _listBase; UDATA* _listCurrent");
  image.define("MM_StringTable", "UDATA _tableCount; J9HashTable** _table");
  image.define("J9MonitorTableListEntry", "J9HashTable* monitorTable; void* next");
  image.define("J9ObjectMonitor", "J9ThreadAbstractMonitor* monitor");
  image.define("J9ThreadAbstractMonitor", "UDATA count; UDATA userData");
  image.define("J9JVMTIData", "J9Pool* environments");
  image.define("J9JVMTIEnv", "J9HashTable* objectTagTable");
  image.define("J9JVMTIObjectTag", "J9Object* ref; I64 tag");
}

}  // namespace

void defineJ9VmTypes(DescribedImage& image) {
  defineJ9Containers(image);
  defineJ9Classes(image);
  image.define("J9RAS",
               "U8[8] eyecatcher; U32 bitpattern1; U32 bitpattern2; I32 version; I32 length;"
               " void* ddrData; UDATA vm; void* environment; U8* serviceLevel");
  image.define("JavaVMOption", "U8* optionString; void* extraInfo");
  image.define("JavaVMInitArgs", "I32 version; I32 nOptions; JavaVMOption* options");
  image.define("J9VMInitArgs", "JavaVMInitArgs* actualVMArgs");
  image.define("J9JavaVM",
               "void* portLibrary; J9VMInitArgs* vmArgsArray; U32 extendedRuntimeFlags;"
               " U32 extendedRuntimeFlags2; J9ClassLoader* systemClassLoader;"
               " J9MemorySegmentList* memorySegments; J9MemorySegmentList* classMemorySegments;"
               " J9Pool* classLoaderBlocks; J9VMThread* mainThread; J9RAS* j9ras; void* jitConfig;"
               " J9ClassLoader* extensionClassLoader; J9ClassLoader* applicationClassLoader;"
               " J9HiddenInstanceField* hiddenInstanceFields; UDATA dCacheLineSize;"
               " void* gcExtensions; UDATA compressedPointersShift");
  image.define("J9Thread", "UDATA handle; UDATA tid");
  image.define("J9VMThread",
               "J9JavaVM* javaVM; UDATA publicFlags; J9VMThread* linkNext; J9Thread* osThread");
  image.defineConstants("DDRAlgorithmVersions", {{"MIXED_REFERENCE_MODE", 1},
                                                 {"ALG_GC_ARRAYLET_OBJECT_MODEL_VERSION", 2},
                                                 {"ALG_VM_BYTECODE_VERSION", 1},
                                                 {"ALG_VM_ITABLE_VERSION", 1}});
  image.defineConstants("J9Consts", {{"J9_EXTENDED_RUNTIME2_COMPRESS_OBJECT_REFERENCES", 0x10},
                                     {"J9_EXTENDED_RUNTIME_POSITIVE_HASHCODE", 0x800000},
                                     {"J9_MODULE_NAME_IS_J9UTF8", 1},
                                     {"J9_PUBLIC_FLAGS_VM_ACCESS", 0x20},
                                     {"J9_PUBLIC_FLAGS_QUEUED_FOR_EXCLUSIVE", 0x8000'0000},
                                     {"J9_REQUIRED_CLASS_ALIGNMENT", 0x100},
                                     {"J9_ROMCLASS_OPTINFO_SOURCE_FILE_NAME", 1}});
}

void defineJ9GcTypes(DescribedImage& image) {
  defineJ9Regions(image);
  defineJ9FreeLists(image);
  defineJ9GcTables(image);
  image.define("J9JavaVM",
               "OMR_VM* omrVM; UDATA arrayletLeafSize; UDATA contiguousIndexableHeaderSize;"
               " UDATA discontiguousIndexableHeaderSize; UDATA isIndexableDataAddrPresent;"
               " void* identityHashData; void* monitorTableList; void* jvmtiData");
  image.define("OMR_VM", "UDATA _objectAlignmentInBytes; UDATA gcPolicy");
  image.define("OMR_VMThread", "UDATA vmState");
  image.define("J9IdentityHashData",
               "UDATA hashData1; UDATA hashData2; UDATA hashData3; UDATA hashSaltPolicy;"
               " U32[4] hashSaltTable");
  image.define("J9ModronThreadLocalHeap", "U8* heapBase; U8* realHeapTop; U8* realHeapAlloc");
  image.define("J9VMGCSegregatedAllocationCacheEntry", "void* current; void* top");
  image.define("J9VMThread",
               "U8* heapAlloc; U8* heapTop; J9ModronThreadLocalHeap allocateThreadLocalHeap;"
               " U8* nonZeroHeapAlloc; U8* nonZeroHeapTop;"
               " J9ModronThreadLocalHeap nonZeroAllocateThreadLocalHeap; void* gcExtensions;"
               " void* segregatedAllocationCache; OMR_VMThread* omrVMThread");
  image.define("MM_CopyScanCache", "void* cacheTop; void* cacheAlloc");
  image.define("MM_EnvironmentStandard",
               "void* _survivorCopyScanCache; void* _tenureCopyScanCache;"
               " void* _tenureTLHRemainderBase; void* _tenureTLHRemainderTop;"
               " void* _survivorTLHRemainderBase; void* _survivorTLHRemainderTop");
  image.define("GC_ArrayletObjectModel",
               "bool _enableDoubleMapping; UDATA _largestDesirableArraySpineSize");
  image.define("MM_MarkingScheme", "MM_HeapMap* _markMap");
  image.define("MM_ParallelGlobalGC", "MM_MarkingScheme* _markingScheme");
  image.define("MM_RealtimeGC", "UDATA _gcPhase; MM_MarkingScheme* _markingScheme");
  image.define("MM_Scavenger", "U32 _concurrentPhase");
  image.define("MM_GCExtensionsBase",
               "void* _globalCollector; void* _tenureBase; UDATA _tenureSize; void* scavenger;"
               " GC_ArrayletObjectModel indexableObjectModel; MM_SublistPool rememberedSet;"
               " bool _isRememberedSetInOverflow; void* gcExclusiveAccessThreadId; UDATA softMx;"
               " UDATA memoryMax; UDATA tlhMinimumSize; bool scavengerEnabled;"
               " bool concurrentScavenger; void* heapRegionManager; void* realtimeGC;"
               " MM_HeapMap* previousMarkMap; bool isVirtualLargeObjectHeapEnabled;"
               " void* largeObjectVirtualMemory");
  image.define("MM_GCExtensions", "MM_StringTable* stringTable", "MM_GCExtensionsBase");
  image.defineConstants("J9Object", {{"OBJECT_HEADER_HAS_BEEN_MOVED_IN_CLASS", 2},
                                     {"OBJECT_HEADER_HAS_BEEN_HASHED_IN_CLASS", 8},
                                     {"OBJECT_HEADER_AGE_MASK", 0xF0},
                                     {"OBJECT_HEADER_LOCK_INFLATED", 1},
                                     {"OBJECT_HEADER_LOCK_RESERVED", 4},
                                     {"OBJECT_HEADER_LOCK_LEARNING", 8},
                                     {"OBJECT_HEADER_LOCK_BITS_MASK", 0xFF}});
  image.defineConstants("J9Consts", {{"OMR_GC_POLICY_OPTTHRUPUT", 1},
                                     {"OMR_GC_POLICY_OPTAVGPAUSE", 2},
                                     {"OMR_GC_POLICY_GENCON", 3},
                                     {"OMR_GC_POLICY_BALANCED", 4},
                                     {"OMR_GC_POLICY_METRONOME", 5},
                                     {"OMR_GC_POLICY_NOGC", 6},
                                     {"OMRVMSTATE_GC_COMPACT", 0x20004},
                                     {"OMR_FORWARDED_TAG", 4},
                                     {"J9_GC_MINIMUM_OBJECT_SIZE", 16},
                                     {"J9_GC_OBJ_HEAP_HOLE", 1},
                                     {"J9_GC_SINGLE_SLOT_HOLE", 3},
                                     {"J9_IDENTITY_HASH_SALT_POLICY_STANDARD", 1},
                                     {"J9_IDENTITY_HASH_SALT_POLICY_REGION", 2},
                                     {"J9VMGC_SIZECLASSES_NUM_SMALL", 3}});
}

}  // namespace jddr::test
