// What a program needs from the emulated board. On real hardware, the vendor's start-up code takes this one's place.
#pragma once

/// Each program defines this. Its result becomes qemu's exit status.
int run();

/// Writes to qemu's standard error.
void print(const char* text);
void print(long long number);
