// expect: msl
// Without robustness, only a buffer whose length is asked for has its size passed.
@group(0) @binding(0) var<storage, read_write> result: array<u32>;
@group(0) @binding(1) var<storage> points: array<vec3f>;
@compute @workgroup_size(1) fn cs() { result[3] = arrayLength(&points); }
