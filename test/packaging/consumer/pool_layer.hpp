#pragma once

// Pools one layer. Returns the name of the instruction set that ran it, or null if an output is wrong.
const char* pool_layer();
