// Normalized integers, packed into a word.
#pragma once

namespace metal {

#define __PACK(format, Integers, Floats, lowest, scale)                       \
    inline uint pack_float_to_##format(Floats a) {                            \
        return as_type<uint>(Integers(rint(clamp(a, lowest, 1) * scale)));    \
    }
#define __PACK_AND_UNPACK(format, Integers, Floats, lowest, scale)            \
    __PACK(format, Integers, Floats, lowest, scale)                           \
    inline Floats unpack_##format##_to_float(uint a) {                        \
        return max(Floats(as_type<Integers>(a)) / scale, lowest);             \
    }

__PACK_AND_UNPACK(unorm4x8, uchar4, float4, 0, 255)
__PACK_AND_UNPACK(snorm4x8, char4, float4, -1, 127)
// Unpacking these is wrong on some of Metal's GPUs, so code that does it must not compile.
__PACK(unorm2x16, ushort2, float2, 0, 65535)
__PACK(snorm2x16, short2, float2, -1, 32767)

}
