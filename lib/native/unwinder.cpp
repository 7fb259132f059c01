#include "native/unwinder.h"
