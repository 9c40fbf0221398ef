# Stands in for the start-up code of Microsoft's C runtime, which cannot be had on Linux.

.text
.globl mainCRTStartup
mainCRTStartup:
    sub rsp, 40
    xor ecx, ecx
    xor edx, edx
    call main
    mov ecx, eax
    call ExitProcess

.data
.globl _fltused, _tls_index, "??_7type_info@@6B@"
.balign 8
"??_7type_info@@6B@": .quad 0
_fltused: .long 0
_tls_index: .long 0

# The linker sorts the standard library's thread-locals and callbacks in between these.
.section .tls, "dw"
.balign 64
tls_start: .byte 0
.section .tls$ZZZ, "dw"
tls_end: .byte 0
.section .CRT$XLA, "dr"
.balign 8
callbacks: .quad 0
.section .CRT$XLZ, "dr"
.balign 8
.quad 0

.section .rdata$T, "dr"
.globl _tls_used
.balign 8
_tls_used:
    .quad tls_start, tls_end, _tls_index, callbacks + 8
    .long 0, 0
