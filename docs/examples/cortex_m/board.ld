/* This memory exists on each of the three emulated boards. Their RAM begins at 0x20000000 and has 512 KB or more. The
   first and last 192 KB are left free, so that a test can put a tensor next to addresses that fault. */
MEMORY {
  FLASH (rx) : ORIGIN = 0, LENGTH = 512K
  RAM (rw) : ORIGIN = 0x20030000, LENGTH = 128K
}

ENTRY(on_reset)

SECTIONS {
  .text : {
    LONG(ORIGIN(RAM) + LENGTH(RAM))  /* The vector table begins with the top of the stack. */
    KEEP(*(.handlers))
    *(.text .text.* .rodata .rodata.*)
  } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH

  .data : ALIGN(4) {
    data_begin = .;
    *(.data .data.*)
    . = ALIGN(4);
    data_end = .;
  } > RAM AT > FLASH
  data_in_flash = LOADADDR(.data);

  .bss (NOLOAD) : ALIGN(4) {
    bss_begin = .;
    *(.bss .bss.* COMMON)
    . = ALIGN(8);
    bss_end = .;
  } > RAM
  end = .;  /* newlib's heap begins here. */

  ASSERT(SIZEOF(.init_array) == 0, "board.cpp runs no static constructors")
  .init_array : { KEEP(*(.init_array*)) } > FLASH
}
