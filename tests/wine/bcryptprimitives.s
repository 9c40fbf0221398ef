# The standard library takes its random numbers from ProcessPrng, which Wine 8 lacks. This is RtlGenRandom.

.text
.globl ProcessPrng
ProcessPrng:
    sub rsp, 40
    call SystemFunction036
    movzx eax, al
    add rsp, 40
    ret
