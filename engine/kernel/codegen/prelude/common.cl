// What stands before every kernel.

// Whether a multiply and an add are fused must not depend on how a loop was unrolled.
#pragma OPENCL FP_CONTRACT OFF

// Some drivers print to the terminal if there is any warning. But this one means wrong cells.
#pragma clang diagnostic ignored "-Weverything"
#pragma clang diagnostic error "-Wreturn-type"
