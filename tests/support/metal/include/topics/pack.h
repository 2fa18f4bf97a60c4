// Normalized integers, packed into a word.
#pragma once

namespace metal {

#define __NORMALIZED(format, Integers, Floats, lowest, scale)                 \
    inline Floats unpack_##format##_to_float(uint a) {                        \
        return max(Floats(as_type<Integers>(a)) / scale, lowest);             \
    }                                                                         \
    inline uint pack_float_to_##format(Floats a) {                            \
        return as_type<uint>(Integers(rint(clamp(a, lowest, 1) * scale)));    \
    }

__NORMALIZED(unorm4x8, uchar4, float4, 0, 255)
__NORMALIZED(snorm4x8, char4, float4, -1, 127)
__NORMALIZED(unorm2x16, ushort2, float2, 0, 65535)
__NORMALIZED(snorm2x16, short2, float2, -1, 32767)

}
