/* Stands before all else in a file whose loops print or may end the program. Outside a chunk of
 * such a loop, the runtime's forms of these functions do just what the C library's do. */
#ifndef PARCC_ORDERED_H
#define PARCC_ORDERED_H

#pragma GCC system_header

#pragma redefine_extname printf parcc_printf
#pragma redefine_extname fprintf parcc_fprintf
/* Clang 14 cannot rename the inline forms of these two, which call __vfprintf_chk. */
#if !defined(__clang__) || !defined(_FORTIFY_SOURCE) || !defined(__OPTIMIZE__)
#define PARCC_RENAMES_VPRINTF
#elif __clang_major__ > 14 || _FORTIFY_SOURCE == 0
#define PARCC_RENAMES_VPRINTF
#endif
#ifdef PARCC_RENAMES_VPRINTF
#pragma redefine_extname vprintf parcc_vprintf
#pragma redefine_extname vfprintf parcc_vfprintf
#endif
#pragma redefine_extname puts parcc_puts
#pragma redefine_extname fputs parcc_fputs
#pragma redefine_extname putchar parcc_putchar
#pragma redefine_extname fputc parcc_fputc
#pragma redefine_extname fwrite parcc_fwrite
#pragma redefine_extname putc parcc_putc
#pragma redefine_extname fflush parcc_fflush
#pragma redefine_extname perror parcc_perror
#pragma redefine_extname __printf_chk parcc___printf_chk
#pragma redefine_extname __fprintf_chk parcc___fprintf_chk
#pragma redefine_extname __vprintf_chk parcc___vprintf_chk
#pragma redefine_extname __vfprintf_chk parcc___vfprintf_chk

#pragma redefine_extname exit parcc_exit
#pragma redefine_extname _Exit parcc__Exit
#pragma redefine_extname _exit parcc__exit
#pragma redefine_extname quick_exit parcc_quick_exit
#pragma redefine_extname abort parcc_abort
#pragma redefine_extname __assert_fail parcc___assert_fail

/* GCC turns one call into another, such as printf into puts, and the new call escapes the pragma:
 * always in C, and with -flto in C++. So this program or library gets its own form of each function
 * that GCC may choose. The runtime calls the C library's by their other names. */
#ifndef __clang__
#ifdef __cplusplus
extern "C" {
#endif
struct _IO_FILE;
/* clang-format off */
#define PARCC_DIVERT(type_, name_, parameters_, arguments_) \
  type_ parcc_##name_ parameters_; \
  type_ parcc_divert_##name_ parameters_ __asm__(#name_) \
      __attribute__((__weak__, __used__, __visibility__("hidden"))); \
  type_ parcc_divert_##name_ parameters_ { return parcc_##name_ arguments_; }
PARCC_DIVERT(int, puts, (const char *text_), (text_))
PARCC_DIVERT(int, putchar, (int byte_), (byte_))
PARCC_DIVERT(int, fputs, (const char *text_, struct _IO_FILE *file_), (text_, file_))
PARCC_DIVERT(int, fputc, (int byte_, struct _IO_FILE *file_), (byte_, file_))
PARCC_DIVERT(unsigned long, fwrite,
             (const void *items_, unsigned long size_, unsigned long count_, struct _IO_FILE *file_),
             (items_, size_, count_, file_))
/* clang-format on */
#undef PARCC_DIVERT
#ifdef __cplusplus
}
#endif
#endif

#endif
