// The prelude of every program.

// Whether a multiply and an add are fused must not depend on how a loop was unrolled.
#pragma OPENCL FP_CONTRACT OFF

// Some drivers print any warning to the terminal. Only a missing return matters: it corrupts cells.
#pragma clang diagnostic ignored "-Weverything"
#pragma clang diagnostic error "-Wreturn-type"
