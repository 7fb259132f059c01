#include "memory/address_space.h"
