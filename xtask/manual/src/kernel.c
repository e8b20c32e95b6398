#include "../kernel.c"
