# Stands in for the start-up code of Microsoft's C runtime, which cannot be had on Linux.

.text
.globl mainCRTStartup
mainCRTStartup:
    sub rsp, 40
    lea rcx, [rip + constructors]
    lea rdx, [rip + constructors_end]
    call _initterm
    xor ecx, ecx
    xor edx, edx
    call main
    mov ecx, eax
    call ExitProcess

# Touches each page of a stack frame of rax bytes, in order, and changes no register but r10 and r11.
.globl __chkstk
__chkstk:
    mov r10, rsp
    mov r11, rsp
    sub r11, rax
2:  sub r10, 4096
    test [r10], al
    cmp r10, r11
    ja 2b
    ret

.data
.globl _fltused, _tls_index, "??_7type_info@@6B@"
.balign 8
"??_7type_info@@6B@": .quad 0
_fltused: .long 0
_tls_index: .long 0

# The linker sorts the program's constructors, thread-locals and their callbacks in between these.
.section .CRT$XCA, "dr"
.balign 8
constructors: .quad 0
.section .CRT$XCZ, "dr"
.balign 8
constructors_end: .quad 0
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
